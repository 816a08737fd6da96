"""Locks and limits for steps, which are requeued rather than wait long for one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vmq_workers.ports import Clock

_MAX_WAIT_S = 1.0
_POLL_S = 0.01


class Busy(Exception):
    """Another holder has the lock. The step is requeued, which frees its thread."""


class Duplicate(Exception):
    """The lock's holder is already doing the same work."""


class KeyedLock:
    """A lock for each key, so that one thread at a time works on a VM or fetches an image."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._holders: dict[str, object] = {}

    def held(self) -> set[str]:
        with self._lock:
            return set(self._holders)

    @contextmanager
    def hold(self, key: str, holder: object) -> Iterator[None]:
        _acquire(self._clock, lambda: self._try(key, holder))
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


class Limit:
    """Lets only so many steps do one kind of work at once."""

    def __init__(self, clock: Clock, max_holders: int) -> None:
        self._clock = clock
        self._max_holders = max_holders
        self._lock = threading.Lock()
        self._holders = 0

    @contextmanager
    def hold(self, *, is_under_way: bool = False) -> Iterator[None]:
        """Work that an earlier run of the worker left under way counts, but does not wait."""
        _acquire(self._clock, lambda: self._try(is_under_way))
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1

    def _try(self, is_under_way: bool) -> bool:
        with self._lock:
            if is_admitted := is_under_way or self._holders < self._max_holders:
                self._holders += 1
            return is_admitted


def _acquire(clock: Clock, attempt: Callable[[], bool]) -> None:
    deadline = clock.monotonic() + _MAX_WAIT_S
    while not attempt():
        if clock.monotonic() >= deadline:
            raise Busy
        clock.sleep(_POLL_S)
