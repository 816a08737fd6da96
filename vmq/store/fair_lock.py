"""A lock that goes round by requester, so that nobody gets more of it by asking more often."""

import threading
from collections import deque
from contextvars import ContextVar

requester: ContextVar[str | None] = ContextVar("requester", default=None)
"""On whose behalf this thread or task works. None stands for the process itself."""


class FairLock:
    """A thread waits for at most one of each other requester, and for its own earlier ones."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._is_held = False
        self._holder: str | None = None
        self._queues: dict[str | None, deque[threading.Event]] = {}
        """In the order in which the requesters are served. None is empty."""

    @property
    def waiting(self) -> int:
        with self._guard:
            return sum(map(len, self._queues.values()))

    def locked(self) -> bool:
        return self._is_held

    def __enter__(self) -> None:
        name = requester.get()
        with self._guard:
            if not self._is_held:
                self._is_held, self._holder = True, name
                return
            self._queues.setdefault(name, deque()).append(granted := threading.Event())
        try:
            granted.wait()
        except BaseException:  # such as KeyboardInterrupt
            self._withdraw(name, granted)
            raise

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._pass_on()

    def _pass_on(self) -> None:
        if self._holder in self._queues:
            self._queues[self._holder] = self._queues.pop(self._holder)
        self._is_held = bool(self._queues)
        if self._is_held:
            self._holder = next(iter(self._queues))
            granted = self._queues[self._holder][0]
            self._remove(self._holder, granted)
            granted.set()

    def _withdraw(self, name: str | None, granted: threading.Event) -> None:
        with self._guard:
            self._pass_on() if granted.is_set() else self._remove(name, granted)

    def _remove(self, name: str | None, granted: threading.Event) -> None:
        self._queues[name].remove(granted)
        if not self._queues[name]:
            del self._queues[name]
