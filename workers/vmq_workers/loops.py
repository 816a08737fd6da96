"""Work that a thread repeats: at intervals, when woken, and sooner after a server was away."""

import logging
import threading
import time
from collections.abc import Callable

from vmq.messaging.rate_limit import RateLimiter
from vmq.model.errors import VmqError

_log = logging.getLogger(__name__)

_RETRY_S = 0.5


class Loop:
    def __init__(
        self, name: str, interval_s: float | None = None, pace: RateLimiter | None = None
    ) -> None:
        self._pace = pace
        self._name = name
        self._interval_s = interval_s
        self._woken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    def run(self, work: Callable[[], None]) -> None:
        is_failing = False
        while True:
            if self._pace:
                self._pace.wait()
            self._woken.clear()
            try:
                work()
            except (VmqError, OSError) as error:
                if not is_failing:
                    _log.warning("%s held up, and will go on by itself: %s", self._name, error)
                is_failing = True
                time.sleep(_RETRY_S)
                continue
            if is_failing:
                _log.info("%s going again", self._name)
            is_failing = False
            self._woken.wait(self._interval_s)
