"""The availability profile: what is free in each row over time, as arrays for fast search."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmq.scheduling.capacity.arrays import Floats, Ints, Mask, Need, Rows
from vmq.scheduling.capacity.openings import Openings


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
        self._keys, self._total = keys[last], total.compress(last, axis=1)

        self.rows = self._keys.real.astype(np.intp)
        self.starts = self._keys.imag
        self._first = self.starts == now
        self.ends = _shifted(self.starts, now)
        self.ends[self.ends == now] = np.inf
        base = free_now - self._total.compress(self._first, axis=1)
        self.free: Floats = self._total + base.take(self.rows, axis=1)

    def changes(self) -> tuple[Ints, Floats, Floats]:
        """Rows, times and amounts that give this profile again: sorted, and summed."""
        freed = self._total[:, 1:] - self._total[:, :-1]
        changed = freed.any(axis=0).nonzero()[0]
        return self.rows[1:][changed], self.starts[1:][changed], freed.take(changed, axis=1)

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

    def is_overbooked(self, rows: Rows, start: float, end: float) -> bool:
        """Whether any of the rows has less than nothing free at some time in a span."""
        over = self._overbooked
        if not len(over):
            return False
        within = over[(self.starts[over] < end) & (self.ends[over] > start)]
        return not set(rows).isdisjoint(self.rows[within].tolist())

    @cached_property
    def _overbooked(self) -> Ints:
        return np.flatnonzero(self.free.min(axis=0) < 0)

    def earliest(self, need: Need, length_s: float, after: float) -> tuple[float, Floats]:
        """The first start at which the need is met throughout, and each row's room then."""
        return self.openings(need).earliest(need.count, length_s, after)

    def openings(self, need: Need) -> Openings:
        room = np.minimum(need.room(self.free, self.rows), need.count).astype(np.intp)
        before, following = np.empty_like(room), _shifted(room, 0)
        before[1:] = room[:-1]
        before[self._first], following[self.ends == np.inf] = 0, 0
        first, last = _steps(before, room), _steps(following, room)
        return Openings(self.rows[first], self.starts[first], self.ends[last], self._row_count)
