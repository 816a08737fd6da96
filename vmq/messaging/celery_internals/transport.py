"""kombu's Redis transport, made to validate hosts' reports and to follow Sentinel."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, Literal

import msgspec
from celery import Celery
from kombu.transport import TRANSPORT_ALIASES
from kombu.transport import redis as redis_transport
from redis.sentinel import (
    SentinelConnectionPool,
    SentinelManagedConnection,
    SentinelManagedSSLConnection,
)

from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_internals.queues import encode
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK
from vmq.messaging.sentinel import MasterFinder, SentinelUrl

_log = once_a_minute(logging.getLogger(__name__))

RECONNECT_EACH_SECOND = {"interval_start": 1, "interval_step": 0}
_MAY_CONSUME = "vmq_may_consume"


def use_own_transport(app: Celery) -> None:
    TRANSPORT_ALIASES.update(dict.fromkeys(("redis", "rediss"), f"{__name__}:_Transport"))
    app.conf.broker_transport_options |= {
        **RECONNECT_EACH_SECOND,
        "ack_emulation": False,
        "priority_steps": [0],  # one Redis key for each queue, which an ACL can name
    }


def consume_only_while(app: Celery, is_able: Callable[[], bool]) -> None:
    """Have the app's worker leave its messages in Redis, for another worker or for later."""
    app.conf.broker_transport_options |= {_MAY_CONSUME: is_able}


# Validation of what hosts write to the reports queue


class _Headers(msgspec.Struct):
    task: str


class _Message(msgspec.Struct):
    body: bytes
    headers: _Headers
    content_type: Literal["application/json"] = msgspec.field(name="content-type")


_Body = tuple[tuple[str], dict[str, None], dict[str, None]]
"""One argument, no keyword arguments, and no callbacks, chain or chord."""


def _sealed_reports(raw: bytes) -> str | None:
    try:
        message = msgspec.json.decode(raw, type=_Message)
        (sealed,), _, _ = msgspec.json.decode(message.body, type=_Body)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return sealed if message.headers.task == REPORTS_TASK else None


def _validate_reports(popped: Sequence[bytes] | None, **_: object) -> Sequence[bytes] | None:
    """Take only the sealed argument from a host, and build a new message around it.

    Celery runs any task that a message names, publishes its callbacks to any queue, and dies of one
    that is not JSON. The check is made on Redis's reply, since only that names the true queue.
    """
    if not popped or popped[0] != REPORTS_QUEUE.encode():
        return popped
    queue, raw = popped
    if (sealed := _sealed_reports(raw)) is None:
        _log.warning("dropped a message on the queue %s that is not a plain report", REPORTS_QUEUE)
        return None
    return queue, encode(TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)))


class _Channel(redis_transport.Channel):
    def _create_client(self, asynchronous: bool = False) -> Any:
        client = super()._create_client(asynchronous)  # type: ignore[misc]
        client.set_response_callback("BRPOP", _validate_reports)
        return client

    def _brpop_start(self, timeout: float | None = None) -> None:
        """The event loop calls this at each turn in which no BRPOP is under way."""
        connection: Any = self.connection.client
        if connection.transport_options.get(_MAY_CONSUME, lambda: True)():
            super()._brpop_start(timeout)  # type: ignore[misc]


class _Transport(redis_transport.Transport):
    Channel = _Channel


# Sentinel


def follow_sentinels(app: Celery, url: SentinelUrl) -> None:
    """kombu's own transport would skip the validation, and ask a dead Sentinel again and again."""
    TRANSPORT_ALIASES["sentinel"] = f"{__name__}:_SentinelTransport"
    app.conf.update(broker_url=url.first_only, broker_use_ssl=dict(url.tls))
    app.conf.broker_transport_options |= {
        "master_finder": MasterFinder(url),
        # Flower reads these two, for its page of queues.
        "master_name": url.master_name,
        "sentinel_kwargs": url.sentinel_options,
    }


class _SentinelChannel(_Channel):
    connection_class = SentinelManagedConnection
    connection_class_ssl = SentinelManagedSSLConnection

    def _get_pool(self: Any, asynchronous: bool = False) -> Any:
        parameters = self._connparams(asynchronous=asynchronous)
        del parameters["host"], parameters["port"]
        self.keyprefix_fanout = self.keyprefix_fanout.format(db=parameters["db"])
        finder = self.connection.client.transport_options["master_finder"]
        pool: Any = SentinelConnectionPool
        return pool(finder.url.master_name, finder, **parameters)


class _SentinelTransport(redis_transport.Transport):
    Channel = _SentinelChannel
