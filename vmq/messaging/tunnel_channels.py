"""Carries one tunnel's frames between two APIs, over a pair of Redis channels.

Redis stores none of them. Each is encrypted all the same, since hosts that are not confined can
subscribe to any channel. Its number is authenticated with it, so a frame that was lost, doubled or
forged ends the tunnel, and never puts a hole in the stream.
"""

import hmac
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from redis import Redis

from vmq.messaging.celery_app import make_publisher
from vmq.messaging.celery_internals.queues import dedicated_redis
from vmq.messaging.outages import reaching_broker
from vmq.model.errors import Unreachable

_NONCE_BYTES = 12
_SUBSCRIBING_S = 5.0


@dataclass(frozen=True)
class TunnelKey:
    """Both APIs find it in the database."""

    name: str
    """No other tunnel has it, in any cluster."""
    secret: str = field(repr=False)


class TunnelChannels:
    """One thread may publish while another receives. A failure is raised as `Unreachable`."""

    def __init__(self, redis: Redis, key: TunnelKey, *, is_hosts_end: bool) -> None:
        to_host, to_client = (f"vmq.tunnel.{key.name}.{end}" for end in ("host", "client"))
        self._inward, self._outward = (to_host, to_client) if is_hosts_end else (to_client, to_host)
        self._redis, self._subscription = redis, redis.pubsub()
        self._cipher = AESGCM(hmac.digest(key.secret.encode(), to_host.encode(), "sha256"))
        self._sent, self._received = count(), count()

    def subscribe(self) -> None:
        self._subscription.subscribe(self._inward)
        if not self._subscription.get_message(timeout=_SUBSCRIBING_S):
            raise Unreachable("cannot reach the broker: it did not confirm a subscription")

    def close(self) -> None:
        self._subscription.close()

    def publish(self, frame: bytes) -> bool:
        """Return whether anyone listens."""
        nonce, place = os.urandom(_NONCE_BYTES), f"{self._outward} {next(self._sent)}"
        sealed = nonce + self._cipher.encrypt(nonce, frame, place.encode())
        with reaching_broker():
            return bool(self._redis.publish(self._outward, sealed))

    def receive(self, timeout_s: float) -> bytes | None:
        with reaching_broker():
            message = self._subscription.get_message(True, timeout_s)
        if message is None:
            return None
        nonce, sealed = message["data"][:_NONCE_BYTES], message["data"][_NONCE_BYTES:]
        place = f"{self._inward} {next(self._received)}"
        try:
            return self._cipher.decrypt(nonce, sealed, place.encode())
        except (InvalidTag, ValueError):
            raise Unreachable("the broker lost a part of the tunnel's stream") from None


class TunnelBroker:
    def __init__(self, broker_url: str) -> None:
        self._app = make_publisher(broker_url)

    @contextmanager
    def subscribed(self, key: TunnelKey, *, is_hosts_end: bool) -> Iterator[TunnelChannels]:
        """On connections of its own, so that a busy tunnel holds up nothing else."""
        with reaching_broker(), dedicated_redis(self._app) as redis:
            channels = TunnelChannels(redis, key, is_hosts_end=is_hosts_end)
            with closing(channels):
                channels.subscribe()
                yield channels
