"""A sequence of jobs that carries its arrays and subsets over to the next snapshot."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import filterfalse
from operator import attrgetter
from typing import Any, TypeVar, TypeVarTuple

import numpy as np
from numpy.typing import NDArray

from vmq.scheduling.snapshot.jobs import Active, Holding, Waiting
from vmq.scheduling.snapshot.views import Change, Column, Groups, View

_T = TypeVar("_T", Active, Holding, Waiting)
_V = TypeVar("_V", bound=View)
_Arguments = TypeVarTuple("_Arguments")

_job_id = attrgetter("job_id")


class Indexed(tuple[_T, ...]):
    """A tuple that remembers each view that it was asked for. Paths are as for `attrgetter`.

    `updated` brings those views up to date from the items that changed. So a pass runs no Python
    for a job that is as it was, and its answer still depends on nothing but the items.
    """

    def __init__(self, _: Iterable[_T] = ()) -> None:
        self._views: dict[tuple[Any, ...], Any] = {}

    def view(self, make: Callable[["Indexed[_T]", *_Arguments], _V], *arguments: *_Arguments) -> _V:
        if (key := (make, *arguments)) not in self._views:
            self._views[key] = make(self, *arguments)
        view: _V = self._views[key]
        return view

    def column(self, path: str) -> NDArray[np.float64]:
        return self.view(Column.of, path).values

    def groups(self, *paths: str) -> tuple[NDArray[np.intp], list[_T]]:
        """The number of each item's group, and one item of each group."""
        labels, members = self.view(Groups.of, *paths).labels_and_members()
        return labels, [self[index] for index in members]

    def where(self, path: str, is_true: bool = True) -> "Indexed[_T]":
        subset: Indexed[_T] = self.view(_Subset.of, path, is_true).items
        return subset

    def updated(self, jobs: Collection[int], items: Iterable[_T]) -> "Indexed[_T]":
        """With `items` in place of all that these jobs had.

        The result is in the order of the jobs' ids, which this sequence must be too.
        """
        new_of: defaultdict[int, list[_T]] = defaultdict(list)
        for item in items:
            new_of[item.job_id].append(item)
        result: list[_T] = []
        added: list[_T] = []
        added_at: list[int] = []
        removed_at: list[int] = []
        done = 0
        for job in sorted({*jobs, *new_of}):
            first = bisect_left(self, job, done, key=_job_id)
            is_known = first < len(self) and self[first].job_id == job
            end = bisect_right(self, job, first, key=_job_id) if is_known else first
            if list(self[first:end]) != (new := new_of.get(job, [])):
                result += self[done:first]
                result += new
                added += new
                added_at += [first] * len(new)
                removed_at += range(first, end)
                done = end
        if not (added or removed_at):
            return self
        result += self[done:]
        following = Indexed(result)
        removed = [self[index] for index in removed_at]
        change = Change(following, removed, added, _sources(len(self), added_at, removed_at))
        # A copy, since another thread may be adding a view.
        following._views = {key: view.after(change) for key, view in self._views.copy().items()}
        return following


def indexed(items: Iterable[_T]) -> Indexed[_T]:
    return items if isinstance(items, Indexed) else Indexed(items)


def _sources(count: int, added_at: list[int], removed_at: list[int]) -> NDArray[np.intp]:
    places = np.array(added_at, np.intp)
    sources = np.insert(np.arange(count), places, np.arange(count, count + len(places)))
    removed = np.array(removed_at, np.intp)
    return np.delete(sources, removed + places.searchsorted(removed, "right"))


@dataclass(slots=True)
class _Subset:
    path: str
    is_true: bool
    items: Indexed[Any]

    @classmethod
    def of(cls, items: Iterable[Any], path: str, is_true: bool) -> "_Subset":
        return cls(path, is_true, Indexed(_matching(items, path, is_true)))

    def after(self, change: Change) -> "_Subset":
        removed, added = (
            _matching(items, self.path, self.is_true) for items in (change.removed, change.added)
        )
        items = self.items.updated([each.job_id for each in removed], added)
        return _Subset(self.path, self.is_true, items)


def _matching(items: Iterable[Any], path: str, is_true: bool) -> list[Any]:
    return list((filter if is_true else filterfalse)(attrgetter(path), items))
