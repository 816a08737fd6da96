"""Wakes the requests that wait for a job."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial


class Bells:
    def __init__(self) -> None:
        self._waiting: dict[Callable[[], object], int] = {}

    def ring(self, jobs: Collection[int]) -> None:
        """From any thread."""
        for wake, job in self._waiting.copy().items():
            if job in jobs:
                wake()

    @contextmanager
    def listening(self, job: int) -> Iterator[asyncio.Event]:
        rung = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, rung.set)
        self._waiting[wake] = job
        try:
            yield rung
        finally:
            del self._waiting[wake]
