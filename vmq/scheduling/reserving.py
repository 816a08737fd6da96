"""Finds a time and hosts for a job that is to be promised them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vmq.model.units import format_span, format_time
from vmq.scheduling import reasons
from vmq.scheduling.cluster import Booking, Cluster
from vmq.scheduling.decisions import Cause, Reason, Refusal
from vmq.scheduling.demand import Demand
from vmq.scheduling.snapshot import Snapshot, Waiting
from vmq.scheduling.transfers import delay_s
from vmq.scheduling.victims import vacate_all

_TOLERANCE_S = 1e-3
"""Taking the lead off a time and adding it again may not give quite the same float."""


def promised_bookings(cluster: Cluster, waiting: Sequence[Waiting]) -> list[Booking]:
    """The promises that still stand, in order of time."""
    starts = [(w.slot.start, w) for w in waiting if w.slot and w.job.promised]
    in_order = sorted(starts, key=lambda pair: pair[0])
    return list(filter(None, (cluster.booking_of(cluster.demand(w)) for _, w in in_order)))


def with_promises(snapshot: Snapshot, now: float, bookings: Sequence[Booking]) -> Cluster:
    cluster = Cluster(snapshot, now)
    for booking in bookings:
        cluster.take(booking)
    return cluster


def reserve(
    snapshot: Snapshot, waiting: Waiting, now: float, others: list[Booking]
) -> Booking | Refusal:
    """Use idle room if that will do, and otherwise room that suspensions can make."""
    cluster = with_promises(snapshot, now, others)
    demand, job = cluster.demand(waiting), waiting.job
    if reason := reasons.hopeless(cluster, demand):
        return Refusal(reason)
    lead_s = snapshot.config.lead_s
    first = now if job.at is None else max(now, job.at - lead_s)
    by_deadline = math.inf if job.deadline is None else job.deadline - lead_s - waiting.time_s
    windowed = job.deadline is not None and not job.immediate
    at_once = first == now and not windowed

    def search(last: float) -> tuple[Booking | None, bool]:
        found = (
            cluster.earliest(demand, first)
            if at_once
            else _with_image(cluster, demand, first, others)
        )
        return found, found is not None and found.begin <= min(last, by_deadline) + _TOLERANCE_S

    last = math.inf if windowed else first
    booking, in_time = search(last)
    if not in_time:
        cleared_at = vacate_all(cluster, demand)
        last = cleared_at if at_once else last
        booking, in_time = search(last)
    if booking and in_time:
        return booking
    reason = _obstacle(cluster, demand, max(first, min(last, by_deadline)), first > by_deadline)
    return Refusal(reason, booking.begin + lead_s if booking else None)


def _with_image(
    cluster: Cluster, demand: Demand, after: float, others: list[Booking]
) -> Booking | None:
    """The first booking to whose hosts the image can be sent in time."""
    booking = cluster.earliest(demand, after)
    if booking is None or delay_s(cluster, booking, others) <= _TOLERANCE_S:
        return booking
    cached = cluster.earliest(demand.within(~cluster.table.lacking(demand.job.image)), after)
    while booking and (delay := delay_s(cluster, booking, others)) > _TOLERANCE_S:
        booking = cluster.earliest(demand, booking.begin + delay)
    return min(filter(None, (cached, booking)), key=lambda found: found.begin, default=None)


def _obstacle(cluster: Cluster, demand: Demand, begin: float, too_long: bool) -> Reason:
    job, quotas, end = demand.job, cluster.quotas, begin + demand.length_s
    if too_long and job.deadline is not None:
        length = demand.waiting.time_s
        runs = f"may run for {format_span(length)}" if length < math.inf else "has no --time"
        return Reason(
            Cause.RESERVED, f"it {runs}, and so cannot end by {format_time(job.deadline)}"
        )
    total = cluster.total(demand)
    for row in quotas.of(job):
        free = quotas.timeline.steps.lowest(begin, end)[:, row]
        if (total > np.maximum(free, 0)).any():
            return reasons.over_quota(cluster.table, quotas, row, total, free)
    if reason := reasons.no_room(cluster, demand, cluster.hosts.steps.lowest(begin, end)):
        text = f"no host can be cleared for it in time: {reason.text}"
        return replace(reason, text=text)
    return Reason(Cause.RESOURCE, "its image cannot be sent to the hosts in time")
