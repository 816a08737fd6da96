"""Slows a loop only when it is busy, so that each iteration's fixed cost covers a larger batch."""

import time


class RateLimiter:
    """A token bucket: `burst` calls pass at once, and after them one each `interval_s`."""

    def __init__(self, interval_s: float, burst: int) -> None:
        self.interval_s = interval_s
        self._burst = burst
        self._tokens, self._counted_at = 0.0, -float("inf")

    def wait(self) -> None:
        """For one thread at a time."""
        now = time.monotonic()
        tokens = min(self._tokens + (now - self._counted_at) / self.interval_s, self._burst)
        wait_s = max(1 - tokens, 0) * self.interval_s
        self._tokens, self._counted_at = max(tokens - 1, 0), now + wait_s
        if wait_s:
            time.sleep(wait_s)
