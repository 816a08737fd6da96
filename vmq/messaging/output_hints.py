"""Tells the other APIs which streams have just grown, so that they need not poll the store.

A message is only a hint. If one is lost, the output is noticed a moment later.
"""

import queue
import secrets
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

import msgspec
from celery import Celery

from vmq.messaging import job_changes
from vmq.messaging.publisher import redis_of
from vmq.model.errors import Unreachable

_CHANNEL = "vmq.output"
_MAX_WAITING = 1000


class Hint(msgspec.Struct):
    sender: str
    streams: list[tuple[str, str]]
    """Each by its VM and its name."""
    jobs: list[int]
    """Those whose commands have written, for the requests that wait for that."""


class OutputHints:
    def __init__(self) -> None:
        self._id = secrets.token_hex(8)
        self._waiting: queue.Queue[Hint] = queue.Queue(_MAX_WAITING)

    def start(self, app: Celery, on_hint: Callable[[Hint], None]) -> None:
        threading.Thread(target=self._publish, args=[app], daemon=True).start()
        threading.Thread(target=self._listen, args=[app, on_hint], daemon=True).start()

    def send(self, streams: Collection[tuple[str, str]], jobs: Collection[int]) -> None:
        """This never waits for the broker."""
        if streams:
            with suppress(queue.Full):
                self._waiting.put_nowait(Hint(self._id, list(streams), list(jobs)))

    def _publish(self, app: Celery) -> None:
        while True:
            hints = [self._waiting.get()]
            hints += [self._waiting.get() for _ in range(self._waiting.qsize())]
            with suppress(Unreachable), redis_of(app) as redis:
                redis.publish(_CHANNEL, msgspec.json.encode(hints))

    def _listen(self, app: Celery, on_hint: Callable[[Hint], None]) -> None:
        def take(message: bytes) -> None:
            with suppress(msgspec.DecodeError):
                for hint in msgspec.json.decode(message, type=list[Hint]):
                    if hint.sender != self._id:
                        on_hint(hint)

        job_changes.subscribe(app, _CHANNEL, take)
