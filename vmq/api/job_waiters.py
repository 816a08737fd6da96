"""Wakes the requests that wait for a job to change.

A hint over the broker wakes them at once. Since not every change has one, and any may be lost, one
thread also asks the database which jobs have changed, however many requests wait.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial

from vmq.control.core.changes import changed_since
from vmq.control.core.plane import ControlPlane
from vmq.messaging.log_throttle import once_a_minute
from vmq.model.errors import Unreachable

log = once_a_minute(logging.getLogger(__name__))

WATCH_EVERY_S = 0.5
_BUCKETS = 4096


class JobWaiters:
    """Its methods may be called from any thread, and `subscribe` from any event loop."""

    def __init__(self, plane: ControlPlane) -> None:
        self.count = 0
        self.is_closed = False
        self.serial = 0
        """Rises with each notification."""
        self._serials = [0] * _BUCKETS
        """That of each job's latest. Jobs share buckets, which at worst wakes one for nothing."""
        self._plane = plane
        self._lock = threading.Lock()
        self._by_job: dict[int, set[Callable[[], object]]] = {}
        self._is_watching = False

    def notify(self, jobs: Collection[int]) -> None:
        with self._lock:
            self.serial += 1
            for job in jobs:
                self._serials[job % _BUCKETS] = self.serial
            for job in self._by_job.keys() & jobs:
                for wake in self._by_job[job]:
                    wake()

    def close(self) -> None:
        """The API is about to stop, so each request is to answer with what it has."""
        self.is_closed = True
        self._notify_all()

    @contextmanager
    def subscribe(self, *jobs: int, since: int | None = None) -> Iterator[asyncio.Event]:
        """The event is set after each later change of one of the jobs, and sometimes without.

        `since` is an earlier value of `serial`, from which changes are to count.
        """
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        with self._lock:
            self.count += 1
            for job in jobs:
                self._by_job.setdefault(job, set()).add(wake)
                if since is not None and self._serials[job % _BUCKETS] > since:
                    changed.set()
            if not self._is_watching:
                threading.Thread(target=self._watch, name="job-watcher", daemon=True).start()
                self._is_watching = True
        try:
            yield changed
        finally:
            with self._lock:
                self.count -= 1
                for job in jobs:
                    self._by_job[job].remove(wake)
                    if not self._by_job[job]:
                        del self._by_job[job]

    def _watch(self) -> None:
        seen = None
        while self._sleep_while_needed():
            try:
                seen = self._notify_changes(seen)
            except Exception as error:
                is_bug = not isinstance(error, Unreachable)
                log.warning("cannot watch for changes of jobs: %s", error, exc_info=is_bug)
                seen = None

    def _sleep_while_needed(self) -> bool:
        time.sleep(WATCH_EVERY_S)
        with self._lock:
            self._is_watching = is_needed = self.count > 0
        return is_needed

    def _notify_changes(self, seen: int | None) -> int:
        """Given the last change number that was seen, return the present one."""
        with self._plane.read() as tx:
            if seen is None or tx.last_change < seen:  # a failover can take the database back
                self._notify_all()
            elif tx.last_change > seen:
                self.notify(changed_since(tx.session, seen))
            return tx.last_change

    def _notify_all(self) -> None:
        self.notify(range(_BUCKETS))  # for those about to subscribe
        self.notify(self._by_job.copy())
