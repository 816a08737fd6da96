"""The order of the queue: by an admin's priority, then project, then user, then age."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from vmq.scheduling.capacity.arrays import DISK
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.fairshare import UsageTotals, summed, totals_by_user
from vmq.scheduling.snapshot import Snapshot, Waiting, indexed
from vmq.scheduling.snapshot.views import OwnerQueues

_HOLDING_WEIGHT = 0.01
"""Holding the whole cluster now counts as this fraction of all past use.

That is too little to bend the shares, and enough to make equals take turns within one pass.
"""


@dataclass(slots=True)
class _OwnerQueue:
    """The waiting jobs of one user or one project, with the next job read ahead."""

    first: Waiting
    rest: Iterator[Waiting]
    used: float
    share: float


def ranked(
    builder: PlanBuilder,
    queue: Sequence[Waiting],
    key: Callable[[Waiting], float] | None = None,
) -> Iterator[Waiting]:
    """`key` orders a user's jobs, if not their age. Jobs with a site error are left out.

    Jobs are merged as they are asked for, so a pass pays little for those that it never reaches.
    """
    snapshot, now = builder.cluster.snapshot, builder.cluster.now
    if key is None:
        queues = indexed(queue).view(OwnerQueues.of).jobs
    else:
        queues = OwnerQueues.in_order_of(sorted(queue, key=key)).jobs
    if len(queues) <= 1:
        return builder.without_site_errors(next(iter(queues.values()), ()))
    jobs: dict[str, dict[str, Sequence[Waiting]]] = defaultdict(dict)
    for project, user in sorted(queues):
        jobs[project][user] = queues[project, user]

    by_user = totals_by_user(snapshot, now)
    by_project = {project: summed(by_user[project]) for project in {*by_user, *jobs}}
    everyone = summed(dict(sorted(by_project.items())))
    merger = _Merger(snapshot, now)
    projects = []
    for project, users in jobs.items():
        totals, terms = by_project[project], snapshot.projects.get(project)
        owners = [
            merger.owner_queue(builder.without_site_errors(own), by_user[project][u], totals, 1)
            for u, own in users.items()
        ]
        projects.append(
            merger.owner_queue(merger.merge(owners), totals, everyone, terms.share if terms else 1)
        )
    return merger.merge(projects)


class _Merger:
    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self._config, self._now = snapshot.config, now
        cpus, memory_mib = inventory_of(snapshot).capacity[:DISK].sum(axis=1).tolist()
        self._per_cpu = _HOLDING_WEIGHT / 2 / max(cpus, 1)
        self._per_mib = _HOLDING_WEIGHT / 2 / max(memory_mib, 1)

    def owner_queue(
        self, jobs: Iterator[Waiting], totals: UsageTotals, whole: UsageTotals, share: float
    ) -> _OwnerQueue | None:
        """None if the owner has no jobs."""
        if (first := next(jobs, None)) is None:
            return None
        held = totals.cpus * self._per_cpu + totals.memory_mib * self._per_mib
        return _OwnerQueue(first, jobs, totals.part_of(whole) + held, share)

    def merge(self, owners: Sequence[_OwnerQueue | None]) -> Iterator[Waiting]:
        heap = [self._entry(owner) for owner in owners if owner]
        if not heap:
            return
        heapq.heapify(heap)
        while len(heap) > 1:
            owner = heap[0][-1]
            yield owner.first
            size = owner.first.job.size
            owner.used += owner.first.count * (
                size.cpus * self._per_cpu + size.memory_mib * self._per_mib
            )
            if following := next(owner.rest, None):
                owner.first = following
                heapq.heapreplace(heap, self._entry(owner))
            else:
                heapq.heappop(heap)
        yield heap[0][-1].first
        yield from heap[0][-1].rest

    def _entry(self, owner: _OwnerQueue) -> tuple[int, float, float, int, _OwnerQueue]:
        job, config = owner.first.job, self._config
        age = min(1, (self._now - job.submitted_at) / config.half_life_s)
        load = owner.used / owner.share * (1 - config.age_weight * age)
        return -job.priority, load, job.submitted_at, job.id, owner
