"""Asks the broker how long a queue is, which also shows that the broker answers."""

from celery import Celery

from vmq.messaging.celery_internals.queues import dedicated_redis
from vmq.messaging.outages import reaching_broker


def backlog(app: Celery, queue: str) -> int:
    """Asked on a new connection, so that a stale one in the pool does not look like an outage."""
    with reaching_broker(), dedicated_redis(app) as redis:
        return int(redis.llen(queue))
