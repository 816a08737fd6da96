"""Tells the API which jobs have just changed, so that it can answer requests that wait for them.

A message is only a hint to read the database. If one is lost, the API finds the change a moment
later by its number.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

from celery import Celery

from vmq.messaging.celery_internals.queues import dedicated_redis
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
    subscribe(app, _CHANNEL, lambda ids: on_change({int(i) for i in ids.split() if i.isdigit()}))


def subscribe(app: Celery, channel: str, on_message: Callable[[bytes], None]) -> None:
    """Never returns. What is sent while the broker is away is lost."""
    while True:
        with (
            suppress(Unreachable),
            reaching_broker(),
            dedicated_redis(app) as redis,
            redis.pubsub(ignore_subscribe_messages=True) as changes,
        ):
            changes.subscribe(channel)
            while True:
                if message := changes.get_message(timeout=_RECONNECT_S):
                    on_message(message["data"])
        time.sleep(_RECONNECT_S)
