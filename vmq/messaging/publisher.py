"""Puts calls of tasks straight into Redis, in version 2 of Celery's message protocol.

Celery's own publishing takes five times the CPU, which is a quarter of all that a start costs.
"""

import uuid
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from celery import Celery
from redis import Redis

from vmq.messaging.outages import reaching_broker


@dataclass(frozen=True, slots=True)
class TaskCall:
    task: str
    queue: str
    arguments: Sequence[str] = ()
    shown: str = ""
    """What Flower and the logs show in place of the arguments."""
    then: Sequence[str] = ()
    """The rest of its chain: tasks for the same queue, with the same arguments."""
    parent_id: str | None = None
    root_id: str | None = None

    def encode(self) -> bytes:
        task_id = str(uuid.uuid4())
        options = {"queue": self.queue, "argsrepr": self.shown}
        link = {"args": self.arguments, "kwargs": {}, "options": options, "immutable": True}
        chain = [{"task": task, **link} for task in reversed(self.then)]
        body = msgspec.json.encode([self.arguments, {}, {"chain": chain or None}])
        return msgspec.json.encode(
            {
                "body": b64encode(body).decode(),
                "content-type": "application/json",
                "content-encoding": "utf-8",
                "headers": {
                    "task": self.task,
                    "id": task_id,
                    "root_id": self.root_id or task_id,
                    "parent_id": self.parent_id,
                    "argsrepr": self.shown,
                    "kwargsrepr": "{}",
                },
                "properties": {
                    "body_encoding": "base64",
                    "delivery_tag": task_id,
                    "delivery_info": {"exchange": "", "routing_key": self.queue},
                },
            }
        )


def publish(app: Celery, call: TaskCall, *, at_front: bool = False) -> None:
    with redis_of(app) as redis:
        (redis.rpush if at_front else redis.lpush)(call.queue, call.encode())


@contextmanager
def redis_of(app: Celery) -> Iterator[Redis]:
    """One of the app's own connections. A failure is raised as `Unreachable`."""
    pool: Any = app.pool
    with reaching_broker(), pool.acquire(block=True) as connection:
        yield connection.default_channel.client
