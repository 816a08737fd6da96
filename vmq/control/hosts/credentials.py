"""A host's secrets. They all follow from one token, which is shown once and not stored."""

import hashlib
import hmac

from vmq.control.core import access
from vmq.control.core.broker import Broker
from vmq.control.core.transaction import Transaction
from vmq.messaging.envelopes import signing_key
from vmq.model.views.cluster import HostCredentials
from vmq.store.tables import Host


def issue(tx: Transaction, broker: Broker, host: Host) -> HostCredentials:
    """Change only the host's row. `broker_users` brings the broker in line after the commit."""
    token = access.new_secret(tx)
    password = hmac.new(token.encode(), b"vmq broker", hashlib.sha256).hexdigest()
    host.token_digest, host.broker_digest = access.digest(token), access.digest(password)
    host.signing_key = signing_key(token)
    tx.record("host", f"host {host.name} was issued credentials", host=host.name)
    url = broker.url_for(host.name, password)
    return HostCredentials(name=host.name, host_token=token, broker_url=url)
