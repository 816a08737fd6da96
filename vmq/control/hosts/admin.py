"""What admins do with hosts."""

import hashlib
import hmac

from sqlalchemy import func, select

from vmq.control.core import access
from vmq.control.core.broker import Broker
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.evacuation import evacuate_host
from vmq.control.operations import orders
from vmq.control.placement import admission
from vmq.control.planner_input import snapshots
from vmq.messaging.envelopes import signing_key
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.hosts import HostState
from vmq.model.names import check_name
from vmq.model.units import format_time
from vmq.model.views.cluster import HostChange, HostCredentials
from vmq.scheduling import checks, snapshot
from vmq.store.tables import Booking, Host, HostHeartbeat, Maintenance


def add(tx: Transaction, broker: Broker, name: str) -> HostCredentials:
    if tx.session.get(Host, check_name("host", name)):
        raise Refused(f"there is a host {name} already; `vmq host renew` issues new credentials")
    host = Host(name=name, heartbeat=HostHeartbeat())
    credentials = renew(tx, broker, host)
    tx.session.add(host)
    return credentials


def renew(tx: Transaction, broker: Broker, host: Host) -> HostCredentials:
    """The broker's password and the signing key both follow from one token, which is not kept."""
    token = access.new_secret(tx)
    password = hmac.new(token.encode(), b"vmq broker", hashlib.sha256).hexdigest()
    host.token_digest, host.broker_digest = access.digest(token), access.digest(password)
    host.signing_key = signing_key(token)
    broker.admit({host.name: host.broker_digest})
    tx.record("host", f"host {host.name} was issued credentials", host=host.name)
    url = broker.url_for(host.name, password)
    return HostCredentials(name=host.name, host_token=token, broker_url=url)


def readmit(plane: ControlPlane) -> None:
    """A broker that has restarted may have forgotten the hosts."""
    admitted = plane.broker.admitted()
    with plane.read() as tx:
        hosts = tx.session.execute(select(Host.name, Host.broker_digest)).all()
    if missing := {name: digest for name, digest in hosts if name not in admitted}:
        plane.broker.admit(missing)


def change(tx: Transaction, host: Host, wanted: HostChange) -> None:
    if wanted.note is not None:
        host.note = wanted.note
    if wanted.labels is not None:
        labels = host.labels | {check_name("label", k): v for k, v in wanted.labels.items()}
        host.labels = {name: value for name, value in labels.items() if value is not None}
    if wanted.projects is not None:
        host.projects = access.check_projects(tx, wanted.projects)
    tx.record("host", f"host {host.name} was changed", host=host.name)
    tx.wake_placement()


def drain(tx: Transaction, host: Host, *, evacuate: bool) -> None:
    host.draining, host.evacuating = True, evacuate
    doing = "being evacuated" if evacuate else "draining"
    tx.record("host", f"host {host.name} is {doing}", host=host.name)
    if evacuate and host.health is HostState.UP:
        evacuate_host(tx, host)
    tx.wake_placement()


def undrain(tx: Transaction, host: Host) -> None:
    host.draining = host.evacuating = False
    if host.health is HostState.UP:
        host.reason = None
    tx.record("host", f"host {host.name} is no longer draining", host=host.name)
    tx.wake_placement()


def remove(tx: Transaction, broker: Broker, host: Host) -> None:
    if held := tx.session.scalar(select(func.count()).where(Booking.host == host.name)):
        raise Refused(
            f"host {host.name} holds the guests or disks of {held} VMs; move them with "
            f"`vmq host drain {host.name} --evacuate`, or destroy them"
        )
    for operation in orders.pending_on(tx, host.name):
        orders.finish(tx, operation, f"host {host.name} was removed")
    broker.expel(host.name)
    tx.session.delete(host)
    tx.record("host", f"host {host.name} was removed", host=host.name)
    tx.wake_placement()


def book_maintenance(
    tx: Transaction, host: Host, start_at: float, end_at: float, note: str
) -> Maintenance:
    if end_at <= max(start_at, tx.now):
        raise Invalid("maintenance must end after it starts, and in the future")
    work = snapshot.Maintenance(host.name, start_at, end_at)
    if refusal := checks.check_maintenance(snapshots.build_snapshot(tx), work, tx.now):
        raise admission.refused(f"host {host.name} cannot be booked", refusal)
    booking = Maintenance(host=host.name, start_at=start_at, end_at=end_at, note=note)
    tx.session.add(booking)
    tx.session.flush()
    span = f"from {format_time(start_at)} to {format_time(end_at)}"
    tx.record("host", f"host {host.name} is booked for maintenance {span}", host=host.name)
    tx.wake_placement()
    return booking


def cancel_maintenance(tx: Transaction, number: int) -> None:
    booking = tx.session.get(Maintenance, number)
    if booking is None:
        raise NotFound(f"there is no maintenance booking {number}")
    tx.session.delete(booking)
    tx.record("host", f"maintenance of host {booking.host} was cancelled", host=booking.host)
    tx.wake_placement()
