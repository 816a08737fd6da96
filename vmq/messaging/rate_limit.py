"""Slows a loop only when it is busy, so that each iteration's fixed cost covers a larger batch."""

import time


class RateLimiter:
    """A token bucket: `burst` calls pass at once, and after them one each `interval_s`."""

    def __init__(self, interval_s: float, burst: int) -> None:
        self._interval_s = interval_s
        self._burst = burst
        self._last_slot_at = -float("inf")

    def wait(self) -> None:
        """For one thread at a time."""
        now = time.monotonic()
        earliest = now - self._burst * self._interval_s
        self._last_slot_at = max(self._last_slot_at, earliest) + self._interval_s
        if self._last_slot_at > now:
            time.sleep(self._last_slot_at - now)
