"""Finds the running jobs to suspend for a queued job, among those that a policy allows."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Ints, Mask
from vmq.scheduling.policies.save_queues import SaveQueues
from vmq.scheduling.reservations.victims import claim_disk
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Active


class VictimSearch:
    def __init__(
        self, cluster: Cluster, candidates: Sequence[Active], saves: SaveQueues, cleared_at: float
    ) -> None:
        """Earlier candidates are preferred. Jobs that are already leaving end by `cleared_at`."""
        self._cluster, self._candidates, self._cleared_at = cluster, candidates, cleared_at
        self._saves, inventory = saves, cluster.inventory
        rows = [inventory.rows(active.hosts) for active in candidates]
        self._rows = np.fromiter(chain.from_iterable(rows), np.intp)
        self._owners = np.arange(len(rows)).repeat(np.fromiter(map(len, rows), np.intp))
        self._sizes = inventory.matrix([each.job.size for each in candidates]).take(self._owners, 1)
        self._sizes[DISK] = 0
        self._available = np.ones(len(candidates), np.bool_)

    def make_room(
        self, demand: Demand, allowed: Mask, pays: Callable[[Sequence[Active], float], bool]
    ) -> tuple[Allocation, list[Active]] | None:
        """The job's allocation, and the victims, which are vacated on the timeline.

        `pays` is given the victims and the time by which all would be saved.
        """
        cluster = self._cluster
        chosen = self._choose(demand, (allowed & self._available).nonzero()[0])
        if chosen is None:
            return None
        victims = [self._candidates[index] for index in chosen]
        spare_mib = cluster.timeline.free[DISK].copy()
        for index, victim in zip(chosen, victims, strict=True):
            if not claim_disk(cluster, victim, spare_mib):
                self._available[index] = False
                return None

        gone_at = self._saves.saved_at(victims)
        if gone_at is None or not pays(victims, gone_at):
            return None
        for victim in victims:
            cluster.vacate(victim, gone_at)
        allocation = cluster.earliest(demand, cluster.now, prefer_busy=True)
        if allocation is None or allocation.begin > max(gone_at, self._cleared_at):
            for victim in victims:
                cluster.undo_vacate(victim, gone_at)
            return None
        for victim in victims:
            cluster.keep_disk_for_saving(victim)
        self._saves.add(victims)
        self._available[chosen] = False
        if victims:
            self._cleared_at = max(gone_at, self._cleared_at)
        return allocation, victims

    def _choose(self, demand: Demand, indices: Ints) -> list[int] | None:
        """The shortest prefix of `indices` that makes room, less the victims it does not need."""
        cluster, need = self._cluster, demand.need
        span = (self._cleared_at, self._cleared_at + demand.length_s)
        free = cluster.timeline.profile.lowest(*span)
        over_quota = np.zeros(len(free))
        if scopes := cluster.quotas.of(demand.job):
            left = cluster.quotas.timeline.profile.lowest(*span)[:, scopes].min(axis=1)
            over_quota = cluster.total(demand) - left

        def enough(freed: Floats) -> bool:
            in_quota = not scopes or (freed.sum(axis=1) >= over_quota).all()
            return bool(in_quota and need.room(free + freed).sum() >= need.count)

        count = bisect_left(
            range(len(indices) + 1), True, key=lambda n: enough(self._freed_by(indices[:n]))
        )
        if count > len(indices):
            return None
        indices = indices[:count]
        freed = self._freed_by(indices)
        if not (over_quota > 0).any():
            useful = need.room(free + freed) > 0
            indices = np.intersect1d(indices, self._owners[useful[self._rows]])
            freed = self._freed_by(indices)
        needed: list[int] = []
        for index in indices[::-1].tolist():
            without = freed - self._freed_by([index])
            if enough(without):
                freed = without
            else:
                needed.append(index)
        return needed

    def _freed_by(self, indices: Ints | list[int]) -> Floats:
        chosen = np.zeros(len(self._candidates), np.bool_)
        chosen[indices] = True
        vms = chosen[self._owners]
        rows, hosts = self._rows[vms], len(self._cluster.inventory.hosts)
        freed = [np.bincount(rows, amounts[vms], hosts) for amounts in self._sizes]
        return np.array(freed, np.float64)
