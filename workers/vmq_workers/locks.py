"""A lock for each key, so that one thread at a time works on a VM or fetches an image."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vmq_workers.ports import Clock

_MAX_WAIT_S = 1.0
_POLL_S = 0.01


class Busy(Exception):
    """Another holder has the lock. The step is requeued, which frees its thread."""


class Duplicate(Exception):
    """The lock's holder is already doing the same work."""


class KeyedLock:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._holders: dict[str, object] = {}

    def held(self) -> set[str]:
        with self._lock:
            return set(self._holders)

    @contextmanager
    def hold(self, key: str, holder: object) -> Iterator[None]:
        deadline = self._clock.monotonic() + _MAX_WAIT_S
        while not self._try(key, holder):
            if self._clock.monotonic() >= deadline:
                raise Busy
            self._clock.sleep(_POLL_S)
        try:
            yield
        finally:
            with self._lock:
                del self._holders[key]

    def _try(self, key: str, holder: object) -> bool:
        with self._lock:
            if key not in self._holders:
                self._holders[key] = holder
                return True
            if self._holders[key] == holder:
                raise Duplicate
            return False
