"""A plan in the making: the moves that a policy can make, and the record of them."""

import math
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from vmq.scheduling import reasons
from vmq.scheduling.arrays import DISK, MEMORY, Need
from vmq.scheduling.cluster import Booking, Cluster
from vmq.scheduling.decisions import Fetch, Plan, Reason, Start, Suspend, Wait
from vmq.scheduling.demand import Demand
from vmq.scheduling.snapshot import Waiting

_WORTHWHILE = 4
"""A gap is filled if it is this many times as long as the saving and restoring that follow."""
_LONG_MOVE_S = 30.0
"""A shorter move is made without asking whether the job's own hosts will be free sooner."""


class Draft:
    def __init__(self, cluster: Cluster, *, explain: bool) -> None:
        self.cluster = cluster
        self.starts: list[Start] = []
        self.suspends: list[Suspend] = []
        self.fetches: list[Fetch] = []
        self.waits: dict[int, Wait] = {}
        self.planned_suspensions: dict[int, float] = {}
        self._explain = explain
        self._next_pass_at = math.inf
        self._reasons: dict[Hashable, Reason] = {}

    def finish(self) -> Plan:
        return Plan(
            starts=self.starts,
            suspends=self.suspends,
            fetches=self.fetches,
            waits=list(self.waits.values()),
            planned_suspensions=self.planned_suspensions,
            next_pass_at=self._next_pass_at if self._next_pass_at < math.inf else None,
        )

    def wake_at(self, time: float) -> None:
        if self.cluster.now < time < self._next_pass_at:
            self._next_pass_at = time

    def start(self, booking: Booking) -> None:
        self.cluster.take(booking)
        self.starts.append(Start(booking.demand.job.id, self.cluster.table.named(booking.rows)))

    def wait(
        self, demand: Demand, reason: Reason | None = None, booking: Booking | None = None
    ) -> None:
        """Leave a job waiting, and take its booking if it gets one."""
        job = demand.job.id
        reason = reason or self._why(demand)
        if booking is None:
            self.waits[job] = Wait(job, reason)
            return
        self.cluster.take(booking)
        self.wake_at(booking.begin)
        slot = self.cluster.slot_of(booking)
        self.waits[job] = Wait(job, reason, slot, slot.start)

    def _why(self, demand: Demand) -> Reason:
        cluster, job, count = self.cluster, demand.job, demand.need.count
        if not self._explain and count * job.size.cpus > cluster.idle_cpus:
            return reasons.too_few_cpus(count * job.size.cpus, cluster.idle_cpus)
        key = (demand.match, count, job.project, demand.waiting.homes)
        if key not in self._reasons:
            self._reasons[key] = reasons.blocked(cluster, demand)
        return self._reasons[key]

    def unstarted(self, queue: Iterable[Waiting]) -> Iterator[Demand]:
        """Start each job that fits, and hand over those that wait for room."""
        for waiting in queue:
            demand = self.cluster.demand(waiting)
            if reason := self.stands_aside(demand):
                if len(self.waits) < self.cluster.config.depth:
                    self.wait(demand, reason)
            elif not self.try_start(demand := self._settled(demand)):
                yield demand

    def stands_aside(self, demand: Demand) -> Reason | None:
        """A cause that lies with the job or its project, and so holds up nobody else."""
        cluster = self.cluster
        if reason := reasons.hopeless(cluster, demand):
            return reason
        quotas = cluster.quotas
        if not quotas.accounts:
            return None
        job = demand.job
        key = (demand.match, demand.need.count, job.project, bool(demand.homes), job.quota)
        if key not in self._reasons:
            row = quotas.own_obstacle(job, cluster.total(demand))
            if row is None:
                return None
            self._reasons[key] = reasons.short_of_quota(cluster, demand, row)
        return self._reasons[key]

    def _settled(self, demand: Demand) -> Demand:
        """Tie a job to its own hosts if these will be free before a move could end."""
        if demand.move_s < _LONG_MOVE_S:
            return demand
        at_home = demand.on(demand.homes)
        booking = self.cluster.earliest(at_home, self.cluster.now)
        return at_home if booking and booking.begin <= self.cluster.now + demand.move_s else demand

    def try_start(self, demand: Demand) -> bool:
        cluster = self.cluster
        booking = cluster.fit_now(demand)
        if booking and cluster.short_account(demand) is not None:
            booking = None
        if booking is None and cluster.has_promises and demand.job.yields:
            booking = self._gap_before_promise(demand)
        if booking:
            self.start(booking)
        return booking is not None

    def _gap_before_promise(self, demand: Demand) -> Booking | None:
        """Room until a promise begins, for which a later pass will suspend the job."""
        cluster, need = self.cluster, demand.need
        table, memory_mib = cluster.table, demand.job.size.memory_mib
        if need.count * demand.job.size.cpus > cluster.idle_cpus:
            return None
        own_mib = memory_mib * np.minimum(need.limit, need.count)
        others_mib = table.capacity[MEMORY] - cluster.hosts.free[MEMORY]
        overhead_s = own_mib / table.save_mib_s + own_mib / table.slowest_restore_mib_s
        fixed_s = cluster.config.lead_s + cluster.config.margin_s + demand.move_s
        safe_from = (
            cluster.now + _WORTHWHILE * (overhead_s + fixed_s) + others_mib / table.save_mib_s
        )

        size = need.size.copy()
        size[DISK] = demand.job.size.disk_mib + memory_mib
        until = cluster.now + demand.length_s
        savable = Need(size, need.count, need.limit, need.disk_held)
        booking = cluster.pick_now(
            demand, cluster.hosts.room(savable, until, yielding_from=safe_from)
        )
        if booking is None:
            return None
        yields_at = float(safe_from[booking.rows].max())
        if not cluster.quotas.allow(demand.job, cluster.total(demand), until, yields_at):
            return None
        # The next pass works out when to suspend it, and must come before that time.
        self.wake_at(cluster.soon)
        return booking
