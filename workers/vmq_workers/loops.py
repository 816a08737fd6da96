"""Work that a thread repeats: at intervals, when woken, and sooner after a server was away."""

import logging
import threading
import time
from collections.abc import Callable

from vmq.messaging.rate_limit import RateLimiter
from vmq.model.errors import VmqError

_log = logging.getLogger(__name__)

_RETRY_S = 0.5
_HURRIED_INTERVAL_S, _HURRY_S = 0.02, 2.0


class Loop:
    def __init__(
        self, name: str, interval_s: float | None = None, pace: RateLimiter | None = None
    ) -> None:
        self._pace = pace
        self._name = name
        self._interval_s = interval_s
        self._woken = threading.Event()
        self._is_failing = False
        self._hurries_until = 0.0

    def wake(self) -> None:
        self._woken.set()

    def hurry(self) -> None:
        """Repeat the work at very short intervals, for a moment."""
        self._hurries_until = time.monotonic() + _HURRY_S
        self.wake()

    def run(self, work: Callable[[], None]) -> None:
        while True:
            if self._pace:
                self._pace.wait()
            self._woken.clear()
            if self.run_once(work):
                is_hurried = time.monotonic() < self._hurries_until
                self._woken.wait(_HURRIED_INTERVAL_S if is_hurried else self._interval_s)
            else:
                time.sleep(_RETRY_S)

    def run_once(self, work: Callable[[], None]) -> bool:
        """Return whether the work succeeded. Only the first failure of a series is logged."""
        try:
            work()
        except (VmqError, OSError) as error:
            if not self._is_failing:
                _log.warning("%s failed; trying again: %s", self._name, error)
            self._is_failing = True
            return False
        if self._is_failing:
            _log.info("%s works again", self._name)
        self._is_failing = False
        return True
