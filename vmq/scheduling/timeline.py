"""The bookings on a set of places, which are either hosts or quotas.

Most questions are about starting now. What is free only ever falls when a booking begins, so
these are answered from the present and those few *dips*, whatever the number of running jobs.
The whole future is laid out only when somebody asks about it.
"""

import math
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.arrays import Floats, Ints, Mask, Need, Rows
from vmq.scheduling.steps import Steps


@dataclass(slots=True)
class _Dips:
    rows: Ints
    times: Floats
    promised: Mask
    free: Floats


class _Changes:
    """Flat lists, since an object for each change would keep the garbage collector busy."""

    def __init__(self) -> None:
        self.rows: Rows = []
        self._counts: list[int] = []
        self._times: list[float] = []
        self._freed: list[Floats] = []

    def add(self, rows: Rows, time: float, freed: Floats) -> None:
        self.rows += rows
        self._counts.append(len(rows))
        self._times.append(time)
        self._freed.append(freed)

    def as_arrays(self) -> tuple[Ints, Floats, Floats]:
        counts = np.array(self._counts)
        times = np.array(self._times, np.float64).repeat(counts)
        return np.array(self.rows), times, np.array(self._freed).T.repeat(counts, axis=1)


class Timeline:
    def __init__(self, capacity: Floats, now: float) -> None:
        self.now = now
        self.free = capacity.copy()
        """What is free now. It is negative where a place is overbooked."""
        self.changed: Rows = []
        """A log of the rows whose present has changed."""
        self.booked: set[int] = set()
        """The rows on which a booking begins later."""
        self._changes: list[tuple[Ints, Floats, Floats]] = []
        self._new_changes = _Changes()
        self._beginnings: list[tuple[Ints, Floats, Mask]] = []
        self._steps: Steps | None = None
        self._dips: _Dips | None = None

    def load(self, rows: Ints, sizes: Floats, ends: Floats) -> None:
        """Enter in bulk what is held already."""
        for resource, amounts in enumerate(sizes):
            self.free[resource] -= np.bincount(rows, amounts, self.free.shape[1])
        if ends.max(initial=0) == np.inf:
            ending = ends < np.inf
            rows, ends, sizes = rows[ending], ends[ending], sizes.compress(ending, axis=1)
        self._changes.append((rows, ends, sizes))

    def hold(
        self, rows: Rows, size: Floats, start: float, end: float, *, promised: bool = False
    ) -> None:
        """Take `size` once for each entry of `rows`, even if that overbooks."""
        steps = self._steps
        self._take(rows, size, start, end)
        if not rows or start <= self.now:
            return
        count = len(rows)
        new = (np.array(rows), np.full(count, start), np.full(count, promised))
        if steps and not self.booked and end > start:
            # The usual pass makes one booking, and is spared laying out the future again for it.
            taken = size[:, None] * np.bincount(new[0])[new[0]]
            self._dips = _Dips(*new, steps.at(new[0], start) - taken)
        self.booked.update(rows)
        self._beginnings.append(new)

    def release(self, rows: Rows, size: Floats, start: float, end: float) -> None:
        """Give back a hold, or its last part."""
        self._take(rows, -size, start, end)

    def _take(self, rows: Rows, size: Floats, start: float, end: float) -> None:
        if not rows or end <= max(start, self.now):
            return
        self._steps = None
        if end < math.inf:
            self._new_changes.add(rows, end, size)
        if start > self.now:
            self._new_changes.add(rows, start, -size)
            self._dips = None
            return
        self.changed += rows
        if len(rows) <= 4:
            for row in rows:
                self.free[:, row] -= size
        else:
            self.free -= size[:, None] * np.bincount(rows, minlength=self.free.shape[1])
        if (dips := self._dips) and not self.booked.isdisjoint(rows):
            times_taken = np.bincount(rows, minlength=self.free.shape[1])[dips.rows]
            dips.free -= size[:, None] * (times_taken * (dips.times < end))

    def room(self, need: Need, until: float, *, yielding_from: Floats | None = None) -> Floats:
        """How many VMs each place can take from now on.

        With `yielding_from`, promises that begin after a place's entry in it are disregarded.
        """
        room = need.room(self.free)
        if self.booked:
            dips = self._current_dips()
            met = dips.times < until
            if yielding_from is not None:
                met &= ~dips.promised | (dips.times < yielding_from[dips.rows])
            rows = dips.rows[met]
            np.minimum.at(room, rows, need.room(dips.free.compress(met, axis=1), rows))
        return room

    def barred(self, size: Floats, until: float) -> Ints:
        """The rows on which a later booking leaves no room for `size`."""
        dips = self._current_dips()
        short = (np.maximum(dips.free, 0) < size[:, None]).any(axis=0)
        rows: Ints = dips.rows[short & (dips.times < until)]
        return rows

    @property
    def steps(self) -> Steps:
        if self._steps is None:
            self._steps = Steps(self.free, self.now, *self._gathered_changes())
        return self._steps

    def _gathered_changes(self) -> tuple[Ints, Floats, Floats]:
        if not (self._changes or self._new_changes.rows):
            return np.empty(0, np.intp), np.empty(0), np.empty((len(self.free), 0))
        if self._new_changes.rows:
            self._changes.append(self._new_changes.as_arrays())
            self._new_changes = _Changes()
        if len(self._changes) > 1:
            rows, times, sizes = zip(*self._changes, strict=True)
            self._changes = [(np.concatenate(rows), np.concatenate(times), np.hstack(sizes))]
        return self._changes[0]

    def _current_dips(self) -> _Dips:
        if self._dips is None:
            rows, times, promised = map(np.concatenate, zip(*self._beginnings, strict=True))
            self._beginnings = [(rows, times, promised)]
            self._dips = _Dips(rows, times, promised, self.steps.at(rows, times))
        return self._dips
