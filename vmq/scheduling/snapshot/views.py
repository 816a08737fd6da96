"""What can be worked out from a sequence of jobs, and then follows its changes.

A view is immutable. It has one entry for each item and no running total, so it cannot drift: after
any changes it gives the same answers as a view that is built afresh.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from operator import attrgetter
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from vmq.model.limits import Owner
from vmq.scheduling.snapshot.jobs import OWNER, Active, Waiting

_Ints = NDArray[np.intp]

_MAX_UNUSED = 1000


@dataclass(frozen=True, slots=True)
class Change:
    """How one sequence follows from another."""

    result: Sequence[Any]
    removed: Sequence[Any]
    added: Sequence[Any]
    sources: _Ints
    """Where each item of the new sequence is, in the old one followed by `added`."""

    def apply(self, old: NDArray[Any], added: NDArray[Any]) -> NDArray[Any]:
        return _frozen(np.concatenate((old, added)).take(self.sources))


class View(Protocol):
    def after(self, change: Change) -> Self: ...


@dataclass(slots=True)
class Column:
    """An attribute of each item, as an array."""

    path: str
    values: NDArray[np.float64]

    @classmethod
    def of(cls, items: Sequence[Any], path: str) -> "Column":
        values = np.fromiter(map(attrgetter(path), items), np.float64, len(items))
        return cls(path, _frozen(values))

    def after(self, change: Change) -> "Column":
        added = Column.of(change.added, self.path)
        return Column(self.path, change.apply(self.values, added.values))


@dataclass(slots=True)
class Groups:
    """The items that are alike in some attributes."""

    paths: tuple[str, ...]
    numbers: Mapping[Any, int]
    """Also of values that no item has any longer, and so they depend on the past."""
    of_items: _Ints

    @classmethod
    def of(cls, items: Sequence[Any], *paths: str) -> "Groups":
        return cls(paths, *_numbered(map(attrgetter(*paths), items), {}))

    def after(self, change: Change) -> "Groups":
        if len(self.numbers) > 2 * len(change.result) + _MAX_UNUSED:
            return Groups.of(change.result, *self.paths)
        numbers, added = _numbered(map(attrgetter(*self.paths), change.added), self.numbers)
        return Groups(self.paths, numbers, change.apply(self.of_items, added))

    def labels_and_members(self) -> tuple[_Ints, list[int]]:
        """Each item's group, and each group's last item. The groups are in the order of those."""
        last = np.full(len(self.numbers), -1)
        np.maximum.at(last, self.of_items, np.arange(len(self.of_items)))
        order = last.argsort()
        unused = int(np.count_nonzero(last < 0))
        return (order.argsort() - unused).take(self.of_items), last[order[unused:]].tolist()


@dataclass(slots=True)
class VmHosts:
    """The host of each VM of the active jobs."""

    numbers: Mapping[str, int]
    of_vms: _Ints
    counts: _Ints
    """How many VMs each job has."""

    @classmethod
    def of(cls, items: Sequence[Active], known: Mapping[str, int] | None = None) -> "VmHosts":
        hosts = [each.hosts for each in items]
        counts = np.fromiter(map(len, hosts), np.intp, len(hosts))
        return cls(*_numbered(chain.from_iterable(hosts), known or {}), _frozen(counts))

    def after(self, change: Change) -> "VmHosts":
        added = VmHosts.of(change.added, self.numbers)
        old_ends = np.concatenate((self.counts, added.counts)).cumsum().take(change.sources)
        counts = change.apply(self.counts, added.counts)
        sources = (old_ends - counts.cumsum()).repeat(counts)
        sources += np.arange(len(sources))
        of_vms = np.concatenate((self.of_vms, added.of_vms)).take(sources)
        return VmHosts(added.numbers, _frozen(of_vms), counts)


@dataclass(slots=True)
class OwnerQueues:
    """Each user's waiting jobs in each project, by an admin's priority and then by age."""

    jobs: Mapping[Owner, Sequence[Waiting]]

    @classmethod
    def of(cls, items: Sequence[Waiting]) -> "OwnerQueues":
        return cls.in_order_of(sorted(items, key=attrgetter("job.submitted_at")))

    @classmethod
    def in_order_of(cls, items: Sequence[Waiting]) -> "OwnerQueues":
        """By priority, and then as they are given."""
        jobs = defaultdict(list)
        for waiting in sorted(items, key=attrgetter("job.priority"), reverse=True):
            jobs[waiting.job.project, waiting.job.user].append(waiting)
        return cls(dict(jobs))

    def after(self, change: Change) -> "OwnerQueues":
        owners = set(map(_owner, chain(change.removed, change.added)))
        edited = {owner: list(self.jobs.get(owner, ())) for owner in owners}
        for waiting in change.removed:
            queue = edited[_owner(waiting)]
            del queue[bisect_left(queue, _place(waiting), key=_place)]
        for waiting in change.added:
            insort(edited[_owner(waiting)], waiting, key=_place)
        return OwnerQueues({owner: jobs for owner, jobs in {**self.jobs, **edited}.items() if jobs})


_owner = attrgetter(*OWNER)


def _place(waiting: Waiting) -> tuple[int, float, int]:
    return -waiting.job.priority, waiting.job.submitted_at, waiting.job.id


def _numbered(values: Iterable[Any], known: Mapping[Any, int]) -> tuple[Mapping[Any, int], _Ints]:
    """Give each new value the next number."""
    numbers = defaultdict(count(len(known)).__next__, known)
    return numbers, _frozen(np.fromiter(map(numbers.__getitem__, values), np.intp))


def _frozen(values: NDArray[Any]) -> NDArray[Any]:
    """Passes and readers share the arrays."""
    values.setflags(write=False)
    return values
