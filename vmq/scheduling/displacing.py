"""Makes room for a waiting job by suspending the running jobs that a policy would give up."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain

import numpy as np

from vmq.scheduling.arrays import DISK, Floats, Ints, Mask
from vmq.scheduling.cluster import Booking, Cluster
from vmq.scheduling.demand import Demand
from vmq.scheduling.snapshot import Active
from vmq.scheduling.victims import claim_disk, save_s


class Displacer:
    def __init__(self, cluster: Cluster, candidates: Sequence[Active], cleared_at: float) -> None:
        """The first candidates are given up first. What is leaving is gone by `cleared_at`."""
        self._cluster, self._candidates, self._cleared_at = cluster, candidates, cleared_at
        table = cluster.table
        rows = [table.rows(active.hosts) for active in candidates]
        self._rows = np.fromiter(chain.from_iterable(rows), np.intp)
        self._owners = np.arange(len(rows)).repeat(np.fromiter(map(len, rows), np.intp))
        self._sizes = table.matrix([each.job.size for each in candidates]).take(self._owners, 1)
        self._sizes[DISK] = 0
        self._untouched = np.ones(len(candidates), np.bool_)

    def displace(self, demand: Demand, allowed: Mask) -> tuple[Booking, list[Active]] | None:
        """The job's booking, and the victims, whose time is cut short on the timeline."""
        cluster = self._cluster
        chosen = self._choose(demand, (allowed & self._untouched).nonzero()[0])
        if chosen is None:
            return None
        victims = [self._candidates[index] for index in chosen]
        spare_mib = cluster.hosts.free[DISK].copy()
        for index, victim in zip(chosen, victims, strict=True):
            if not claim_disk(cluster, victim, spare_mib):
                self._untouched[index] = False
                return None

        gone_at = self._saved_at(victims)
        for victim in victims:
            cluster.vacate(victim, gone_at)
        booking = cluster.earliest(demand, cluster.now, sparing=True)
        if booking is None or booking.begin > max(gone_at, self._cleared_at):
            for victim in victims:
                cluster.reinstate(victim, gone_at)
            return None
        for victim in victims:
            cluster.keep_disk_for_saving(victim)
        self._untouched[chosen] = False
        if victims:
            self._cleared_at = max(gone_at, self._cleared_at)
        return booking, victims

    def _saved_at(self, victims: Sequence[Active]) -> float:
        cluster = self._cluster
        busy_s = np.zeros(len(cluster.table.hosts))
        for victim in victims:
            rows = cluster.table.rows(victim.hosts)
            busy_s[rows] = busy_s[rows].max() + save_s(cluster, victim)
        return cluster.now + cluster.config.margin_s + float(busy_s.max())

    def _choose(self, demand: Demand, indices: Ints) -> list[int] | None:
        """The fewest from the front that make room, less those that then prove needless."""
        cluster, need = self._cluster, demand.need
        span = (self._cleared_at, self._cleared_at + demand.length_s)
        free = cluster.hosts.steps.lowest(*span)
        over_quota = np.zeros(len(free))
        if accounts := cluster.quotas.of(demand.job):
            left = cluster.quotas.timeline.steps.lowest(*span)[:, accounts].min(axis=1)
            over_quota = cluster.total(demand) - left

        def enough(freed: Floats) -> bool:
            in_quota = not accounts or (freed.sum(axis=1) >= over_quota).all()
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
        rows, hosts = self._rows[vms], len(self._cluster.table.hosts)
        lines = [np.bincount(rows, amounts[vms], hosts) for amounts in self._sizes]
        return np.array(lines, np.float64)
