"""What is allocated over time on a set of rows, which are either hosts or quotas.

Most questions are about starting now. What is free only ever falls when an allocation begins, so
they are answered from the present and the few future starts, whatever the number of running jobs.
The full availability profile is built only on demand.
"""

import math
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.capacity.arrays import Floats, Ints, Mask, Need, Rows
from vmq.scheduling.capacity.profile import Profile


@dataclass(slots=True)
class _FutureStarts:
    """The allocations that begin later, and what is free in their rows at those times."""

    rows: Ints
    times: Floats
    reserved: Mask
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
        """What is free now. It is negative where a row is overbooked."""
        self.changed: Rows = []
        """A log of the rows whose present has changed."""
        self.booked: set[int] = set()
        """The rows on which an allocation begins later."""
        self._changes: list[tuple[Ints, Floats, Floats]] = []
        self._new_changes = _Changes()
        self._beginning_rows: Rows = []
        self._beginnings: list[tuple[int, float, bool]] = []
        """For each later allocation: how many rows, from when, and whether it is reserved."""
        self._profile: Profile | None = None
        self._last_profile: Profile | None = None
        """Has the changes that came before it, in order, which makes the next one cheap to sort."""
        self._future_starts: _FutureStarts | None = None

    def load(self, rows: Ints, sizes: Floats, ends: Floats) -> None:
        """Enter in bulk what is held already."""
        for resource, amounts in enumerate(sizes):
            self.free[resource] -= np.bincount(rows, amounts, self.free.shape[1])
        if ends.max(initial=0) == np.inf:
            ending = ends < np.inf
            rows, ends, sizes = rows[ending], ends[ending], sizes.compress(ending, axis=1)
        self._changes.append((rows, ends, sizes))

    def load_spans(self, row: int, size: Floats, starts: Floats, ends: Floats) -> None:
        """Enter in bulk spans for which a row is held. Later ones show only in the profile."""
        self._profile = None
        ends = ends[ends > self.now]
        later = starts[starts > self.now]
        self.free[:, row] -= size * (len(ends) - len(later))
        signs = np.concatenate((np.ones(len(ends)), -np.ones(len(later))))
        times = np.concatenate((ends, later))
        self._changes.append((np.full(len(times), row), times, np.outer(size, signs)))

    def copy(self) -> "Timeline":
        """A timeline with the same profile, on which to try changes."""
        other = Timeline(self.free, self.now)
        other._changes.append(self._gathered_changes())
        return other

    def hold(
        self, rows: Rows, size: Floats, start: float, end: float, *, reserved: bool = False
    ) -> None:
        """Take `size` once for each entry of `rows`, even if that overbooks."""
        profile = self._profile
        self._take(rows, size, start, end)
        if not rows or start <= self.now:
            return
        self._beginning_rows += rows
        self._beginnings.append((len(rows), start, reserved))
        if profile and not self.booked and end > start:
            # The usual pass gives one slot. This saves building the profile again for it.
            starts = self._future_starts = self._future_starts_in(profile)
            starts.free -= size[:, None] * np.bincount(starts.rows)[starts.rows]
        self.booked.update(rows)

    def release(self, rows: Rows, size: Floats, start: float, end: float) -> None:
        """Give back a hold, or its last part."""
        self._take(rows, -size, start, end)

    def _take(self, rows: Rows, size: Floats, start: float, end: float) -> None:
        if not rows or end <= max(start, self.now):
            return
        self._profile = None
        if end < math.inf:
            self._new_changes.add(rows, end, size)
        if start > self.now:
            self._new_changes.add(rows, start, -size)
            self._future_starts = None
            return
        self.changed += rows
        if len(rows) <= 4:
            for row in rows:
                self.free[:, row] -= size
        else:
            self.free -= size[:, None] * np.bincount(rows, minlength=self.free.shape[1])
        if (starts := self._future_starts) and not self.booked.isdisjoint(rows):
            times_taken = np.bincount(rows, minlength=self.free.shape[1])[starts.rows]
            starts.free -= size[:, None] * (times_taken * (starts.times < end))

    def room(self, need: Need, until: float, *, yielding_from: Floats | None = None) -> Floats:
        """How many VMs each row can take from now on.

        With `yielding_from`, reservations that begin after a row's time in it are ignored.
        """
        room = need.room(self.free)
        if self.booked:
            starts = self._current_future_starts()
            met = starts.times < until
            if yielding_from is not None:
                met &= ~starts.reserved | (starts.times < yielding_from[starts.rows])
            rows = starts.rows[met]
            np.minimum.at(room, rows, need.room(starts.free.compress(met, axis=1), rows))
        return room

    def first_loss_of_room(self, need: Need, until: float) -> tuple[int, float]:
        """The row and time of the first allocation that takes some of the room there is now."""
        starts = self._current_future_starts()
        is_less = need.room(starts.free, starts.rows) < need.room(self.free)[starts.rows]
        first = np.where(is_less & (starts.times < until), starts.times, np.inf).argmin()
        return int(starts.rows[first]), float(starts.times[first])

    def blocked_rows(self, size: Floats, until: float) -> Ints:
        """The rows on which a later allocation leaves no room for `size`."""
        starts = self._current_future_starts()
        short = (np.maximum(starts.free, 0) < size[:, None]).any(axis=0)
        rows: Ints = starts.rows[short & (starts.times < until)]
        return rows

    @property
    def profile(self) -> Profile:
        if self._profile is None:
            self._profile = Profile(self.free, self.now, *self._gathered_changes())
            self._changes, self._last_profile = [], self._profile
        return self._profile

    def _gathered_changes(self) -> tuple[Ints, Floats, Floats]:
        if self._last_profile:
            self._changes.insert(0, self._last_profile.changes())
            self._last_profile = None
        if not (self._changes or self._new_changes.rows):
            return np.empty(0, np.intp), np.empty(0), np.empty((len(self.free), 0))
        if self._new_changes.rows:
            self._changes.append(self._new_changes.as_arrays())
            self._new_changes = _Changes()
        if len(self._changes) > 1:
            rows, times, sizes = zip(*self._changes, strict=True)
            self._changes = [(np.concatenate(rows), np.concatenate(times), np.hstack(sizes))]
        return self._changes[0]

    def _current_future_starts(self) -> _FutureStarts:
        if self._future_starts is None:
            self._future_starts = self._future_starts_in(self.profile)
        return self._future_starts

    def _future_starts_in(self, profile: Profile) -> _FutureStarts:
        counts, starts, reserved = zip(*self._beginnings, strict=True)
        rows, times = np.array(self._beginning_rows), np.array(starts, np.float64).repeat(counts)
        return _FutureStarts(
            rows, times, np.array(reserved).repeat(counts), profile.at(rows, times)
        )
