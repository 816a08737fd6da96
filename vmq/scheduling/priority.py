"""The order of the queue: by an admin's priority, then project, then user, then age."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from vmq.scheduling.arrays import DISK
from vmq.scheduling.policies.fairshare import Tally, summed, tallies
from vmq.scheduling.snapshot import Snapshot, Waiting
from vmq.scheduling.table import table_of

_HOLDING_WEIGHT = 0.01
"""Holding the whole cluster now counts as this fraction of all past use.

That is too little to bend the shares, and enough to make equals take turns within one pass.
"""


@dataclass(slots=True)
class _Line:
    """The jobs of a user or of a project, of which the first is known."""

    first: Waiting
    rest: Iterator[Waiting]
    used: float
    share: float


def ranked(
    snapshot: Snapshot,
    queue: Sequence[Waiting],
    now: float,
    key: Callable[[Waiting], float] = attrgetter("job.submitted_at"),
) -> Iterator[Waiting]:
    """`key` orders the jobs of one user.

    Jobs are merged as they are asked for, so a pass pays little for those that it never reaches.
    """
    in_turn = sorted(queue, key=key)
    in_turn.sort(key=attrgetter("job.priority"), reverse=True)
    jobs: dict[str, dict[str, list[Waiting]]] = defaultdict(lambda: defaultdict(list))
    for waiting in in_turn:
        jobs[waiting.job.project][waiting.job.user].append(waiting)
    if sum(map(len, jobs.values())) <= 1:
        return iter(in_turn)

    by_user = tallies(snapshot, now)
    by_project = {project: summed(by_user[project]) for project in {*by_user, *jobs}}
    everyone = summed(dict(sorted(by_project.items())))
    merger = _Merger(snapshot, now)
    projects = []
    for project, users in jobs.items():
        tally, terms = by_project[project], snapshot.projects.get(project)
        lines = [merger.line(iter(own), by_user[project][u], tally, 1) for u, own in users.items()]
        projects.append(
            merger.line(merger.merge(lines), tally, everyone, terms.share if terms else 1)
        )
    return merger.merge(projects)


class _Merger:
    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self._config, self._now = snapshot.config, now
        cpus, memory_mib = table_of(snapshot).capacity[:DISK].sum(axis=1).tolist()
        self._per_cpu = _HOLDING_WEIGHT / 2 / max(cpus, 1)
        self._per_mib = _HOLDING_WEIGHT / 2 / max(memory_mib, 1)

    def line(self, jobs: Iterator[Waiting], tally: Tally, whole: Tally, share: float) -> _Line:
        held = tally.cpus * self._per_cpu + tally.memory_mib * self._per_mib
        return _Line(next(jobs), jobs, tally.part_of(whole) + held, share)

    def merge(self, lines: Sequence[_Line]) -> Iterator[Waiting]:
        heap = [self._entry(line) for line in lines]
        heapq.heapify(heap)
        while len(heap) > 1:
            line = heap[0][-1]
            yield line.first
            size = line.first.job.size
            line.used += line.first.count * (
                size.cpus * self._per_cpu + size.memory_mib * self._per_mib
            )
            if following := next(line.rest, None):
                line.first = following
                heapq.heapreplace(heap, self._entry(line))
            else:
                heapq.heappop(heap)
        yield heap[0][-1].first
        yield from heap[0][-1].rest

    def _entry(self, line: _Line) -> tuple[int, float, float, int, _Line]:
        job, config = line.first.job, self._config
        age = min(1, (self._now - job.submitted_at) / config.half_life_s)
        load = line.used / line.share * (1 - config.age_weight * age)
        return -job.priority, load, job.submitted_at, job.id, line
