"""Publishes calls of tasks straight to Redis, which takes a fifth of the CPU that Celery would."""

from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from redis import Redis

from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_internals.queues import enqueue, pooled_redis
from vmq.messaging.outages import reaching_broker


def publish(app: Celery, call: TaskCall) -> None:
    with redis_of(app) as redis:
        enqueue(redis, call)


@contextmanager
def redis_of(app: Celery) -> Iterator[Redis]:
    """One of the app's pooled connections. A failure is raised as `Unreachable`."""
    with reaching_broker(), pooled_redis(app) as redis:
        yield redis
