"""The availability profile: what is free in each row over time, as arrays for fast search."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmq.scheduling.capacity.arrays import Floats, Ints, Mask, Need


def _shifted(values: NDArray[Any], last: float) -> NDArray[Any]:
    """For each value, the one that follows it."""
    following = np.empty_like(values)
    following[:-1], following[-1:] = values[1:], last
    return following


def _steps(low: Ints, high: Ints) -> Ints:
    """Each index, once for each level from `low` up to `high`, in order of level and index."""
    indices = (high > low).nonzero()[0]
    if high.max(initial=0) <= 1:
        return indices
    low = low[indices]
    counts = high[indices] - low
    levels = np.arange(counts.sum()) + (low + counts - counts.cumsum()).repeat(counts)
    ordered: Ints = indices.repeat(counts)[levels.argsort(kind="stable")]
    return ordered


class Profile:
    """Intervals in which nothing changes, sorted by row and then by start."""

    def __init__(self, free_now: Floats, now: float, rows: Ints, times: Floats, freed: Floats):
        resources, self._row_count = free_now.shape
        # Complex numbers sort by their real part first, which makes them a key of two parts.
        keys = np.concatenate((np.arange(self._row_count) + 1j * now, rows + 1j * times))
        order = keys.argsort(kind="stable")
        keys = keys[order]
        changes = np.concatenate((np.zeros((resources, self._row_count)), freed), axis=1)
        total = changes.take(order, axis=1).cumsum(axis=1)
        last = _shifted(keys, np.nan) != keys
        self._keys, total = keys[last], total.compress(last, axis=1)

        self.rows = self._keys.real.astype(np.intp)
        self.starts = self._keys.imag
        self._first = self.starts == now
        self.ends = _shifted(self.starts, now)
        self.ends[self.ends == now] = np.inf
        base = free_now - total.compress(self._first, axis=1)
        self.free: Floats = total + base.take(self.rows, axis=1)

    def at(self, rows: Ints, times: Floats | float) -> Floats:
        return self.free[:, self._keys.searchsorted(np.asarray(rows + 1j * times), "right") - 1]

    def lowest(self, start: float, end: float) -> Floats:
        """The least that is free in each row at any time in a span."""
        return self._lowest_of((self.starts < end) & (self.ends > start))

    def lowest_around(self, times: Floats, before_s: float, after_s: Floats) -> Floats:
        """Likewise, in a span around each of some sorted times. `after_s` is each row's own."""
        first_open = times.searchsorted(self.starts - after_s[self.rows], "right")
        return self._lowest_of(np.append(times, np.inf)[first_open] - before_s < self.ends)

    def _lowest_of(self, within: Mask) -> Floats:
        free = np.where(within, self.free, np.inf)
        return np.minimum.reduceat(free, np.flatnonzero(self._first), axis=1)

    def earliest(self, need: Need, length_s: float, after: float) -> tuple[float, Floats]:
        """The first start at which the need is met throughout, and each row's room then."""
        rows, opens, closes = self._openings(need, length_s, after)
        candidates = np.sort(opens)
        too_short = np.sort(closes).searchsorted(candidates + length_s)
        enough = np.arange(1, len(opens) + 1) - too_short >= need.count
        if not enough.any():
            return math.inf, np.zeros(self._row_count)
        start = float(candidates[enough.argmax()])
        usable = (opens <= start) & (start + length_s <= closes)
        return start, np.bincount(rows[usable], minlength=self._row_count).astype(np.float64)

    def _openings(self, need: Need, length_s: float, after: float) -> tuple[Ints, Floats, Floats]:
        """Every span that is long enough for a row's first VM, for its second, and so on."""
        room = np.minimum(need.room(self.free, self.rows), need.count).astype(np.intp)
        before, following = np.empty_like(room), _shifted(room, 0)
        before[1:] = room[:-1]
        before[self._first], following[self.ends == np.inf] = 0, 0
        first, last = _steps(before, room), _steps(following, room)
        opens, closes = np.maximum(self.starts[first], after), self.ends[last]
        long_enough = opens + length_s <= closes
        return self.rows[first[long_enough]], opens[long_enough], closes[long_enough]
