"""The plan under construction: what a policy can do with a job, and the decisions so far."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, MEMORY, Need
from vmq.scheduling.decisions import Fetch, Plan, Reason, Start, Suspend, Wait
from vmq.scheduling.selection import obstacles, reasons
from vmq.scheduling.selection.blocked import are_all_blocked
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Standing, Waiting

_MIN_GAP_PER_OVERHEAD = 4
"""A gap is filled if it is this many times as long as the saving and restoring that follow."""
_LONG_MOVE_S = 30.0
"""A shorter move is made without asking whether the job's own hosts will be free sooner."""


class PlanBuilder:
    def __init__(self, cluster: Cluster, *, explain: bool) -> None:
        self.cluster = cluster
        self.starts: list[Start] = []
        self.suspends: list[Suspend] = []
        self.fetches: list[Fetch] = []
        self.reseated: list[Standing] = []
        self.waits: dict[int, Wait] = {}
        self.planned_suspensions: dict[int, float] = {}
        self.foreseen_suspensions: dict[int, float] = {}
        """Too far off for a policy to count on."""
        self.explain = explain
        self._next_pass_at = math.inf
        self._reasons: dict[Hashable, Reason] = {}
        self._has_site_error: dict[int, bool] = {}
        self._site_error_waits: list[Wait] = []

    def build(self) -> Plan:
        return Plan(
            starts=self.starts,
            suspends=self.suspends,
            fetches=self.fetches,
            waits=[*self.waits.values(), *self._site_error_waits],
            planned_suspensions=self.foreseen_suspensions | self.planned_suspensions,
            reseated=self.reseated,
            next_pass_at=self._next_pass_at if self._next_pass_at < math.inf else None,
        )

    def wake_at(self, time: float) -> None:
        if self.cluster.now < time < self._next_pass_at:
            self._next_pass_at = time

    def start(self, allocation: Allocation) -> None:
        self.cluster.take(allocation)
        hosts = self.cluster.inventory.names_of(allocation.rows)
        self.starts.append(Start(allocation.demand.job.id, hosts))

    def wait(
        self, demand: Demand, reason: Reason | None = None, allocation: Allocation | None = None
    ) -> None:
        """Leave a job waiting. An allocation, if given, becomes the job's slot."""
        job = demand.job.id
        reason = reason or self._reason_for(demand)
        if allocation is None:
            if self.cluster.occurrences and demand.job.is_firm:
                self.wake_at(self.cluster.firm.next_release)
            self.waits[job] = Wait(job, reason)
            return
        if self.cluster.slots.get(job) is not allocation:
            self.cluster.take(allocation)
        self.wake_at(allocation.begin)
        slot = self.cluster.slot_of(allocation)
        self.waits[job] = Wait(job, reason, slot)

    def _reason_for(self, demand: Demand) -> Reason:
        cluster, job, count = self.cluster, demand.job, demand.need.count
        has_closed_hosts = cluster.maintenance_ends or "working" in demand.match.removed
        if count * job.size.cpus > cluster.idle_cpus and not (self.explain or has_closed_hosts):
            return reasons.too_few_cpus(count * job.size.cpus, cluster.idle_cpus)
        user = cluster.quotas.capped_user(job)
        key = (demand.match, count, job.project, user, job.quota, demand.waiting.homes)
        if key not in self._reasons:
            reason = obstacles.shortage(cluster, demand)
            if reason is None and self.explain:
                return self._kept_for_whom(demand)
            self._reasons[key] = reason or obstacles.kept_for_others(cluster, demand)
        return self._reasons[key]

    def _kept_for_whom(self, demand: Demand) -> Reason:
        """A slot that the job keeps is not in its own way."""
        if (own := self.cluster.slots.get(demand.job.id)) is None:
            return obstacles.kept_for_whom(self.cluster, demand)
        self.cluster.release(own)
        reason = obstacles.kept_for_whom(self.cluster, demand)
        self.cluster.take(own)
        return reason

    def without_site_errors(self, jobs: Iterable[Waiting]) -> Iterator[Waiting]:
        """Lazily drop the jobs for which a site's filter or cost fails, and leave them waiting.

        A policy never sees such a job, so the job cannot affect the order or the slots of others.
        """
        return filter(self._check_site_code, jobs) if self.cluster.calls_site_code else iter(jobs)

    def _check_site_code(self, waiting: Waiting) -> bool:
        cluster, job = self.cluster, waiting.job.id
        if job not in self._has_site_error:
            matched = cluster.demand(waiting).match
            self._has_site_error[job] = matched.site_error is not None
            # A job that has a slot is always reported, since that is how it loses the slot.
            is_within_depth = len(self._site_error_waits) < cluster.config.depth
            if matched.site_error and (is_within_depth or waiting.slot or self.explain):
                reason = reasons.infeasible(cluster.inventory, waiting, matched)
                self._site_error_waits.append(Wait(job, reason))
        return not self._has_site_error[job]

    def start_what_fits(self, queue: Iterable[Waiting]) -> Iterator[Demand]:
        """Start each job that fits, and yield those that wait for room."""
        for demand in map(self.prefer_homes, self.without_own_obstacles(queue)):
            if not self.try_start(demand):
                yield demand

    def without_own_obstacles(self, queue: Iterable[Waiting]) -> Iterator[Demand]:
        """Lazily drop the jobs that have a `nonblocking_reason`, and leave them waiting."""
        seen: list[int] = []
        dropped, check_at = 0, 1
        for waiting in queue:
            demand = self.cluster.demand(waiting)
            seen.append(waiting.job.id)
            if reason := self.nonblocking_reason(demand):
                if len(self.waits) < self.cluster.config.depth:
                    self.wait(demand, reason)
                elif (dropped := dropped + 1) == check_at and not self.explain:
                    if are_all_blocked(self.cluster, seen):
                        return
                    check_at += max(check_at, self.cluster.config.depth)
            else:
                yield demand

    def nonblocking_reason(self, demand: Demand) -> Reason | None:
        """A reason to wait that lies with the job or its owners, and so blocks no other job."""
        cluster = self.cluster
        if reason := reasons.unschedulable(cluster, demand):
            return reason
        if cluster.occurrences and demand.job.is_firm and (reason := self._outlasts_gaps(demand)):
            return reason
        quotas = cluster.quotas
        if not quotas.scopes:
            return None
        job, user = demand.job, quotas.capped_user(demand.job)
        key = (demand.match, demand.need.count, job.project, user, bool(demand.homes), job.quota)
        if key not in self._reasons:
            row = quotas.own_shortage(job, cluster.total(demand))
            if row is None:
                return None
            self._reasons[key] = reasons.short_of_quota(cluster, demand, row)
        return self._reasons[key]

    def _outlasts_gaps(self, demand: Demand) -> Reason | None:
        """Such a job may have to wait for a whole term, and would hold up the queue as long."""
        cluster = self.cluster
        if not cluster.firm.outlasts_gaps(demand):
            return None
        key = (demand.match, demand.need.count, demand.job.project, demand.length_s)
        if key not in self._reasons:
            if (reason := obstacles.seats_in_the_way(cluster, demand, cluster.now)) is None:
                return None
            self._reasons[key] = replace(reason, text=f"{reason.text}; a shorter --time may fit")
        return self._reasons[key]

    def prefer_homes(self, demand: Demand) -> Demand:
        """Restrict a job to the hosts of its disks if those are free before a move could end."""
        if demand.move_s < _LONG_MOVE_S:
            return demand
        at_home = demand.on(demand.homes)
        allocation = self.cluster.earliest(at_home, self.cluster.now)
        is_sooner = allocation and allocation.begin <= self.cluster.now + demand.move_s
        return at_home if is_sooner else demand

    def try_start(self, demand: Demand) -> bool:
        cluster = self.cluster
        allocation = cluster.fit_now(demand)
        if allocation and cluster.exceeded_quota(demand) is not None:
            allocation = None
        if allocation := allocation or self.gap_before_reservation(demand):
            self.start(allocation)
        return allocation is not None

    def gap_before_reservation(self, demand: Demand) -> Allocation | None:
        """Room until a reservation begins, for which a later pass will suspend the job."""
        cluster, need = self.cluster, demand.need
        inventory, memory_mib = cluster.inventory, demand.job.size.memory_mib
        if not (cluster.has_reservations and demand.job.yields):
            return None
        if need.count * demand.job.size.cpus > cluster.idle_cpus:
            return None
        own_mib = memory_mib * np.minimum(need.limit, need.count)
        others_mib = inventory.capacity[MEMORY] - cluster.timeline.free[MEMORY]
        overhead_s = own_mib / inventory.save_mib_s + own_mib / inventory.slowest_restore_mib_s
        fixed_s = cluster.config.lead_s + cluster.config.margin_s + demand.move_s
        safe_from = (
            cluster.now
            + _MIN_GAP_PER_OVERHEAD * (overhead_s + fixed_s)
            + others_mib / inventory.save_mib_s
        )

        size = need.size.copy()
        size[DISK] = demand.job.size.disk_mib + memory_mib + demand.waiting.snapshots_mib
        until = cluster.now + demand.length_s
        savable = Need(size, need.count, need.limit, need.disk_held)
        allocation = cluster.pick_now(
            demand, cluster.timeline.room(savable, until, yielding_from=safe_from)
        )
        if allocation is None:
            return None
        yields_at = float(safe_from[allocation.rows].max())
        if not cluster.quotas.allow(demand.job, cluster.total(demand), until, yields_at):
            return None
        # The next pass works out when to suspend it, and must come before that time.
        self.wake_at(cluster.soon)
        return allocation
