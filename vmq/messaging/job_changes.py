"""Tells the API which jobs have just changed, so that it can answer requests that wait for them.

A message is only a hint to read the database. If one is lost, the API finds the change a moment
later by its number.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

from celery import Celery

from vmq.messaging.celery_internals import dedicated_redis
from vmq.messaging.outages import reaching_broker
from vmq.messaging.publisher import redis_of
from vmq.model.errors import Unreachable

_CHANNEL = "vmq.news"
_RECONNECT_S = 1.0


def announce(app: Celery, jobs: Collection[int]) -> None:
    with redis_of(app) as redis:
        redis.publish(_CHANNEL, " ".join(map(str, jobs)))


def listen(app: Celery, on_change: Callable[[set[int]], None]) -> None:
    """Never returns."""
    while True:
        with (
            suppress(Unreachable),
            reaching_broker(),
            dedicated_redis(app) as redis,
            redis.pubsub(ignore_subscribe_messages=True) as changes,
        ):
            changes.subscribe(_CHANNEL)
            while True:
                if message := changes.get_message(timeout=_RECONNECT_S):
                    on_change({int(job) for job in message["data"].split() if job.isdigit()})
        time.sleep(_RECONNECT_S)
