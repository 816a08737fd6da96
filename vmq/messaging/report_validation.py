"""Keeps what hosts write to the reports queue away from Celery.

Celery trusts its messages: it runs any task that one names, publishes its callbacks to any queue,
and dies of one that is not JSON. So only the sealed argument is taken from a host, and the message
around it is made anew. That happens as Redis answers, where alone the true queue is known.
"""

import logging
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from kombu.transport import redis

from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.publisher import TaskCall
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK

_log = once_a_minute(logging.getLogger(__name__))


class _Headers(msgspec.Struct):
    task: str


class _Message(msgspec.Struct):
    body: bytes
    headers: _Headers
    content_type: Literal["application/json"] = msgspec.field(name="content-type")


_Body = tuple[tuple[str], dict[str, None], dict[str, None]]
"""The arguments, the named arguments, and the callbacks, chain and chord."""


def _sealed_reports(raw: bytes) -> str | None:
    try:
        message = msgspec.json.decode(raw, type=_Message)
        (sealed,), _, _ = msgspec.json.decode(message.body, type=_Body)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return sealed if message.headers.task == REPORTS_TASK else None


def _screen(popped: Sequence[bytes] | None, **_: object) -> Sequence[bytes] | None:
    if not popped or popped[0] != REPORTS_QUEUE.encode():
        return popped
    queue, raw = popped
    if (sealed := _sealed_reports(raw)) is None:
        _log.warning("dropped a message on the queue %s that is not a plain report", REPORTS_QUEUE)
        return None
    return queue, TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)).encode()


class _Channel(redis.Channel):
    def _create_client(self, asynchronous: bool = False) -> Any:
        client = super()._create_client(asynchronous)  # type: ignore[misc]
        client.set_response_callback("BRPOP", _screen)
        return client


class Transport(redis.Transport):
    Channel = _Channel
