"""Tells the API which jobs have just changed, so that it can answer those who wait for them.

It is only a hint to look in the database. Without it, they hear a moment later.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from celery import Celery

from vmq.messaging.outages import reaching_broker
from vmq.messaging.publisher import redis_of
from vmq.model.errors import Unreachable

_CHANNEL = "vmq.news"
_RECONNECT_S = 1.0


def announce(app: Celery, jobs: Collection[int]) -> None:
    with redis_of(app) as redis:
        redis.publish(_CHANNEL, " ".join(map(str, jobs)))


def listen(app: Celery, on_news: Callable[[set[int]], None]) -> None:
    """Never returns."""
    while True:
        connection: Any = app.connection_for_read()
        with (
            suppress(Unreachable),
            reaching_broker(),
            connection,
            connection.default_channel.client.pubsub(ignore_subscribe_messages=True) as news,
        ):
            news.subscribe(_CHANNEL)
            while True:
                if message := news.get_message(timeout=_RECONNECT_S):
                    on_news({int(job) for job in message["data"].split() if job.isdigit()})
        time.sleep(_RECONNECT_S)
