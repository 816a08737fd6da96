"""Wakes the requests that wait for a job to change."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial


class JobWaiters:
    def __init__(self) -> None:
        self._waiting: dict[Callable[[], object], int] = {}
        self.is_closed = False

    def close(self) -> None:
        """The API is about to stop, so each request is to answer with what it has."""
        self.is_closed = True
        self.notify(set(self._waiting.values()))

    def notify(self, jobs: Collection[int]) -> None:
        """May be called from any thread."""
        for wake, job in self._waiting.copy().items():
            if job in jobs:
                wake()

    @contextmanager
    def subscribe(self, job: int) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        self._waiting[wake] = job
        try:
            yield changed
        finally:
            del self._waiting[wake]
