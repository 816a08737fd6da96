"""Queues and their messages, as kombu keeps them in Redis."""

import uuid
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from celery import Celery
from redis import Redis, ResponseError

from vmq.messaging.calls import TaskCall


@contextmanager
def pooled_redis(app: Celery) -> Iterator[Redis]:
    pool: Any = app.pool
    with pool.acquire(block=True) as connection:
        redis = connection.default_channel.client
        try:
            yield redis
        except ResponseError:
            # A master that is demoted or cut off refuses writes. A new connection may do better.
            redis.connection_pool.disconnect()
            raise


@contextmanager
def dedicated_redis(app: Celery) -> Iterator[Redis]:
    """A new connection, which is tried only once."""
    connection: Any = app.connection_for_read()
    with connection:
        connection.ensure_connection(max_retries=0)
        yield connection.default_channel.client


def binding_keys(queue: str) -> tuple[str, ...]:
    """The sets that kombu writes when it declares a queue. The queue is the list of its name."""
    return f"_kombu.binding.{queue}", f"_kombu.binding_permanent.{queue}"


def enqueue(redis: Redis, call: TaskCall) -> None:
    redis.lpush(call.queue, encode(call))


def encode(call: TaskCall, parent_id: str | None = None, root_id: str | None = None) -> bytes:
    """Version 2 of Celery's protocol, in kombu's envelope, for a fifth of Celery's own CPU time."""
    task_id = str(uuid.uuid4())
    body = msgspec.json.encode([call.arguments, {}, {"chain": chain_of(call, call.then)}])
    return msgspec.json.encode(
        {
            "body": b64encode(body).decode(),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {
                "task": call.task,
                "id": task_id,
                "root_id": root_id or task_id,
                "parent_id": parent_id,
                "argsrepr": call.shown,
                "kwargsrepr": "{}",
            },
            "properties": {
                "body_encoding": "base64",
                "delivery_tag": task_id,
                "delivery_info": {"exchange": "", "routing_key": call.queue},
            },
        }
    )


def chain_of(call: TaskCall, tasks: Sequence[str]) -> list[dict[str, Any]] | None:
    """Celery keeps a chain as signatures, with the next one last."""
    options = {"queue": call.queue, "argsrepr": call.shown}
    link = {"args": call.arguments, "kwargs": {}, "options": options, "immutable": True}
    return [{"task": task, **link} for task in reversed(tasks)] or None
