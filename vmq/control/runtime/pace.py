"""Spaces the runs of a busy loop that writes, so that others get the writers' lock in between."""

from vmq.messaging.rate_limit import RateLimiter

_BURST = 10
_SPACING = 8
"""From one run to the next, in lengths of the run."""


class Pace(RateLimiter):
    """Long runs come further apart, since much of their cost does not depend on their work."""

    def __init__(self, min_interval_s: float, max_interval_s: float) -> None:
        super().__init__(min_interval_s, _BURST)
        self._min_interval_s, self._max_interval_s = min_interval_s, max_interval_s

    def note_run(self, length_s: float, min_interval_s: float = 0) -> None:
        """Set the interval until the next run, for which `min_interval_s` may raise the least."""
        wanted_s = max(_SPACING * length_s, min_interval_s, self._min_interval_s)
        self.interval_s = min(wanted_s, self._max_interval_s)
