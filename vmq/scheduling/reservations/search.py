"""Finds a time and hosts for a reservation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vmq.model.units import format_span, format_time
from vmq.scheduling.decisions import Cause, Reason, Refusal
from vmq.scheduling.reservations.image_transfers import delay_s, that_fetch, transfers_for
from vmq.scheduling.reservations.victims import vacate_all
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.obstacles import seats_in_the_way
from vmq.scheduling.snapshot import Snapshot, Waiting

_TOLERANCE_S = 1e-3
"""Taking the lead off a time and adding it again may not give quite the same float."""


def reserved_allocations(cluster: Cluster, waiting: Sequence[Waiting]) -> list[Allocation]:
    """The reservations whose slots are still valid, in order of time."""
    starts = [(w.slot.start, w) for w in waiting if w.slot and w.job.promised]
    in_order = sorted(starts, key=lambda pair: pair[0])
    return list(filter(None, (cluster.allocation_of(cluster.demand(w)) for _, w in in_order)))


class Reservations:
    """A cluster that holds some reservations, beside which more are placed one at a time."""

    def __init__(self, snapshot: Snapshot, now: float, allocations: Sequence[Allocation]) -> None:
        self.cluster = Cluster(snapshot, now)
        for allocation in allocations:
            self.cluster.take(allocation)
        self._fetching = that_fetch(self.cluster, allocations)

    def add(self, waiting: Waiting) -> Allocation | Refusal:
        found = _search(self.cluster, waiting, self._fetching)
        if isinstance(found, Allocation):
            self.cluster.take(found)
            if transfers_for(self.cluster, [found]):
                self._fetching = that_fetch(self.cluster, [*self._fetching, found])
        return found


def _search(cluster: Cluster, waiting: Waiting, others: list[Allocation]) -> Allocation | Refusal:
    """Use idle room if that will do, and otherwise room that suspensions can make."""
    now = cluster.now
    demand, job = cluster.demand(waiting), waiting.job
    if reason := reasons.unschedulable(cluster, demand):
        return Refusal(reason)
    lead_s = cluster.config.lead_s
    first = now if job.at is None else max(now, job.at - lead_s)
    by_deadline = math.inf if job.deadline is None else job.deadline - lead_s - waiting.time_s
    windowed = job.deadline is not None and not job.immediate
    at_once = first == now and not windowed

    def search(last: float) -> tuple[Allocation | None, bool]:
        found = (
            cluster.earliest(demand, first)
            if at_once
            else _with_image(cluster, demand, first, others)
        )
        return found, found is not None and found.begin <= min(last, by_deadline) + _TOLERANCE_S

    last = math.inf if windowed else first
    allocation, in_time = search(last)
    if not in_time:
        cluster = cluster.trial()
        cleared_at = vacate_all(cluster, demand)
        last = cleared_at if at_once else last
        allocation, in_time = search(last)
    if allocation and in_time:
        return allocation
    reason = _obstacle(cluster, demand, max(first, min(last, by_deadline)), first > by_deadline)
    return Refusal(reason, allocation.begin + lead_s if allocation else None)


def _with_image(
    cluster: Cluster, demand: Demand, after: float, others: list[Allocation]
) -> Allocation | None:
    """The first allocation to whose hosts the image can be sent in time."""
    allocation = cluster.earliest(demand, after)
    if allocation is None or delay_s(cluster, allocation, others) <= _TOLERANCE_S:
        return allocation
    has_files = cluster.inventory.lacking_mib(demand.job.files) == 0
    cached = cluster.earliest(demand.within(has_files), after)
    while allocation and (delay := delay_s(cluster, allocation, others)) > _TOLERANCE_S:
        allocation = cluster.earliest(demand, allocation.begin + delay)
    return min(filter(None, (cached, allocation)), key=lambda found: found.begin, default=None)


def _obstacle(cluster: Cluster, demand: Demand, begin: float, too_long: bool) -> Reason:
    job, quotas, end = demand.job, cluster.quotas, begin + demand.length_s
    if too_long and job.deadline is not None:
        length = demand.waiting.time_s
        runs = f"may run for {format_span(length)}" if length < math.inf else "has no --time"
        return Reason(
            Cause.RESERVED, f"it {runs}, and so cannot end by {format_time(job.deadline)}"
        )
    if reason := seats_in_the_way(cluster, demand, begin):
        return reason
    total = cluster.total(demand)
    for row in quotas.of(job):
        free = quotas.timeline.profile.lowest(begin, end)[:, row]
        if (total > np.maximum(free, 0)).any():
            return reasons.over_quota(cluster.inventory, quotas, row, total, free)
    if reason := reasons.no_room(cluster, demand, cluster.timeline.profile.lowest(begin, end)):
        text = f"no host can be cleared for it in time: {reason.text}"
        return replace(reason, text=text)
    return Reason(Cause.RESOURCE, "its image cannot be sent to the hosts in time")
