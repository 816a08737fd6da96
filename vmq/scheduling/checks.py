"""Questions about one change to the cluster, asked between passes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vmq.model.resources import Resources
from vmq.model.units import format_size, format_time
from vmq.scheduling.admission import admit, over_reserved_hours
from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.capacity.scopes import guaranteed
from vmq.scheduling.decisions import Cause, Reason, Refusal
from vmq.scheduling.estimates import Estimate, estimate
from vmq.scheduling.planner import plan
from vmq.scheduling.reservations.clashes import format_dates
from vmq.scheduling.reservations.search import reserved_allocations
from vmq.scheduling.reservations.seating import keep_disk_of_members
from vmq.scheduling.reservations.victims import vacate_all
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.obstacles import seats_in_the_way
from vmq.scheduling.selection.occurrences import held_s
from vmq.scheduling.snapshot import Maintenance, Snapshot, Waiting
from vmq.scheduling.virtual.cluster import Overheads


@dataclass(frozen=True, slots=True)
class Quote:
    cost: float
    """Of the hosts that the job would get, from 0 to 1. It is 1 if the job has to wait."""
    estimated_start: float | None


def _with_slots(
    snapshot: Snapshot, now: float, *, but: int | None = None, seats: bool = False
) -> Cluster:
    """The cluster with every slot allocated, those of queued jobs included.

    The `seats` of members matter only to a member: any other job makes way, or keeps out of them.
    """
    cluster = Cluster(snapshot, now)
    for waiting in snapshot.waiting:
        wanted = waiting.slot and waiting.job.id != but and (seats or not waiting.job.reservation)
        if wanted and (allocation := cluster.allocation_of(cluster.demand(waiting))):
            cluster.take(allocation)
    return cluster


def check_extension(snapshot: Snapshot, job_id: int, extra_s: float, now: float) -> Refusal | None:
    """Refuse more time for a job if that would run into another job's slot."""
    cluster = _with_slots(snapshot, now)
    if active := next((each for each in snapshot.active if each.job.id == job_id), None):
        job, rows, end = active.job, cluster.inventory.rows(active.hosts), cluster.end_of(active)
    else:
        waiting = next((each for each in snapshot.waiting if each.job.id == job_id), None)
        allocation = (
            waiting and waiting.job.promised and cluster.allocation_of(cluster.demand(waiting))
        )
        if not allocation:
            vm_s = waiting.count * extra_s if waiting else 0
            reason = waiting and over_reserved_hours(snapshot, waiting.job, vm_s, now)
            return Refusal(reason) if reason else None
        job, rows, end = allocation.demand.job, allocation.rows, allocation.end
        vacate_all(cluster)
    if end == math.inf or not rows or job.reservation:
        return None
    if reason := over_reserved_hours(snapshot, job, len(rows) * extra_s, now):
        return Refusal(reason)

    if cluster.avoids_seats(job):
        longer = cluster.demand(Waiting(job=job, count=len(rows))).on(rows)
        if reason := seats_in_the_way(cluster, replace(longer, length_s=extra_s), end):
            return Refusal(reason)

    size = cluster.inventory.vector(job.size)
    held = ((cluster.timeline, rows), (cluster.quotas.timeline, cluster.quotas.charged(job, rows)))
    for timeline, held_rows in held:
        if timeline.booked.isdisjoint(held_rows):
            continue
        timeline.hold(held_rows, size, end, end + extra_s)
        profile = timeline.profile
        short = (profile.free[size > 0] < 0).any(axis=0) & np.isin(profile.rows, held_rows)
        short &= (profile.starts < end + extra_s) & (profile.ends > end)
        if short.any():
            booked_from = format_time(max(end, profile.starts[short].min()))
            return Refusal(Reason(Cause.RESERVED, f"its room is booked from {booked_from}"))
    return None


def check_start(
    snapshot: Snapshot, job_id: int, hosts: Sequence[str], now: float
) -> Refusal | None:
    """Refuse hosts that an outside scheduler chose only if they cannot take the job now."""
    waiting = next((each for each in snapshot.waiting if each.job.id == job_id), None)
    if waiting is None:
        return Refusal(Reason(Cause.PRIORITY, "it is not waiting to start"))
    cluster = Cluster(snapshot, now)
    if len(hosts) != waiting.count:
        text = f"it has {waiting.count} VMs, but {len(hosts)} hosts were given"
        return Refusal(Reason(Cause.NO_HOST, text))
    demand = cluster.demand(replace(waiting, failed_on=()))
    if demand.match.site_error:
        return Refusal(reasons.infeasible(cluster.inventory, waiting, demand.match))
    for host in hosts:
        row = cluster.inventory.row_of.get(host)
        if row is None or not demand.match.limit[row]:
            why = "does not exist" if row is None else cluster.inventory.hosts[row].unavailable
            why = why or "does not suit it"
            return Refusal(Reason(Cause.NO_HOST, f"host {host} {why}"))
    if waiting.job.apart and len(set(hosts)) < len(hosts):
        return Refusal(Reason(Cause.NO_HOST, "its VMs must be on different hosts"))
    reason = reasons.unschedulable(cluster, demand) or reasons.no_room(
        cluster, demand.on(cluster.inventory.rows(hosts)), cluster.timeline.free
    )
    if not reason and (scope := cluster.exceeded_quota(demand, until=now)) is not None:
        reason = reasons.short_of_quota(cluster, demand, scope)
    return Refusal(reason) if reason else None


def choose_host(
    snapshot: Snapshot,
    waiting: Waiting,
    now: float,
    *,
    exclude: frozenset[str],
    only: str | None = None,
) -> str | Refusal:
    """The target for moving one VM or its disk, whose quotas are counted already."""
    cluster = _with_slots(snapshot, now, but=waiting.job.id, seats=bool(waiting.job.reservation))
    keep_disk_of_members(cluster, () if waiting.job.reservation else snapshot.waiting)
    job = waiting.job if only is None else replace(waiting.job, host=only)
    demand = cluster.demand(replace(waiting, job=job, count=1, homes=waiting.homes[:1]))
    if demand.match.max_vms < 1:
        return Refusal(reasons.infeasible(cluster.inventory, demand.waiting, demand.match))
    demand = demand.within(cluster.inventory.mask(lambda host: host.name not in exclude))
    if not demand.need.limit.any():
        text = (
            f"host {only} holds it or a VM that must be apart" if only else "no other host suits it"
        )
        return Refusal(Reason(Cause.NO_HOST, text, demand.match.removed))
    if allocation := cluster.fit_now(demand):
        return cluster.inventory.names[allocation.rows[0]]
    booked = Reason(
        Cause.RESERVED, "the room that is free is booked for another job or maintenance"
    )
    return Refusal(reasons.no_room(cluster, demand, cluster.timeline.free) or booked)


def check_disk(snapshot: Snapshot, host: str, disk_mib: int, now: float) -> Refusal | None:
    """Refuse more disk on a host, for good, unless it is free and no reservation needs it."""
    cluster = _with_slots(snapshot, now)
    keep_disk_of_members(cluster, snapshot.waiting)
    row, size = cluster.inventory.row_of[host], cluster.inventory.vector(Resources(0, 0, disk_mib))
    needs = f"needs {format_size(disk_mib)} of disk"
    if (free_mib := max(cluster.timeline.free[DISK, row], 0)) < disk_mib:
        return Refusal(Reason(Cause.NO_HOST, f"{needs}, and {host} has {format_size(free_mib)}"))
    if row in cluster.timeline.booked and row in cluster.timeline.blocked_rows(size, math.inf):
        return Refusal(Reason(Cause.RESERVED, f"{needs}, which on {host} is booked for later"))
    return None


def check_maintenance(snapshot: Snapshot, work: Maintenance, now: float) -> Refusal | None:
    """Refuse a span in which the host has a reservation, or a job that cannot be suspended."""
    cluster = Cluster(replace(snapshot, maintenance=()), now)
    row = cluster.inventory.row_of.get(work.host)
    if row is None:
        return Refusal(Reason(Cause.NO_HOST, f"there is no host {work.host}"))
    start = max(work.start, now)
    for standing in snapshot.standing:
        first = start - held_s(cluster.inventory, snapshot.config, standing)
        met = standing.starts_between(first, work.end + snapshot.config.lead_s)
        if met and work.host in standing.hosts:
            text = (
                f"{standing.name_for(None)} has seats on it at {format_dates(met)}; skip that, or "
                "drain the host first, which moves the seats"
            )
            return Refusal(Reason(Cause.RESERVED, text))
    spans = [
        (each.job.id, now, cluster.end_of(each))
        for each in snapshot.active
        if work.host in each.hosts and not each.job.yields
    ]
    spans += [
        (allocation.demand.job.id, allocation.begin, allocation.end)
        for allocation in reserved_allocations(cluster, snapshot.waiting)
        if row in allocation.rows
    ]
    clashes = [job for job, begin, end in spans if begin < work.end and start < end]
    if not clashes:
        return None
    earliest = start
    for _, begin, end in sorted(spans, key=lambda span: span[1]):
        if begin < earliest + (work.end - start):
            earliest = max(earliest, end)
    with_devices = {each.job.id for each in snapshot.active if each.job.has_devices}
    why = "has devices, so it cannot" if clashes[0] in with_devices else "may not"
    text = f"job {clashes[0]} has host {work.host} then, and {why} be suspended"
    return Refusal(Reason(Cause.RESERVED, text), earliest if earliest < math.inf else None)


def check_private_quotas(snapshot: Snapshot) -> Refusal | None:
    """Refuse guarantees that all the hosts together could not honour."""
    inventory = inventory_of(snapshot)
    whole = inventory.capacity[:DISK].sum(axis=1)
    for resource, private in zip((CPUS, MEMORY), guaranteed(snapshot), strict=True):
        if inventory.hosts and private > whole[resource]:
            total, has = (
                reasons.amount(inventory, resource, n) for n in (private, whole[resource])
            )
            text = f"the private quotas would come to {total}; the cluster has {has}"
            return Refusal(Reason(Cause.QUOTA, text))
    return None


def quote(snapshot: Snapshot, waiting: Waiting, now: float) -> Quote | Refusal:
    """What this cluster would offer a job, in terms that compare between clusters."""
    verdict = admit(snapshot, waiting, now, admin=True)
    if isinstance(verdict, Refusal):
        return verdict
    job = waiting.job
    if slot := verdict.slot:
        hosts, start = slot.hosts, slot.start
    else:
        others = [each for each in snapshot.waiting if each.job.id != job.id]
        with_job = replace(snapshot, waiting=[*others, waiting])
        planned = plan(with_job, now, explain=True)
        if any(wait.job == job.id for wait in planned.waits):
            estimates = estimate(with_job, now, planned, Overheads())
            return Quote(1.0, estimates.get(job.id, Estimate()).start)
        hosts, start = next(each.hosts for each in planned.starts if each.job == job.id), now
    cluster = Cluster(snapshot, now)
    cost = cluster.costs.of(cluster.demand(waiting))[cluster.inventory.rows(hosts)].mean()
    return Quote(float(np.clip(cost / (sum(snapshot.config.costs.values()) or 1), 0, 1)), start)
