"""What is in the way of a job that has suitable hosts."""

from bisect import bisect_left
from dataclasses import replace

from vmq.model.units import format_size, format_span, format_time
from vmq.scheduling.decisions import Cause, Reason
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.occurrences import held_s


def shortage(cluster: Cluster, demand: Demand) -> Reason | None:
    """What the job lacks now. None if there is room, and it may not have that."""
    scope = cluster.exceeded_quota(demand, until=cluster.now)
    if scope is not None and cluster.quotas.scopes[scope].project is not None:
        return reasons.short_of_quota(cluster, demand, scope)
    anywhere = replace(demand, need=replace(demand.need, limit=demand.match.limit))
    if reason := reasons.no_room(cluster, anywhere, cluster.timeline.free):
        return _with_closed_room(cluster, anywhere, reason)
    if scope is not None:
        return reasons.short_of_quota(cluster, demand, scope)
    if reason := reasons.no_room(cluster, demand, cluster.timeline.free):
        homes = demand.waiting.homes
        where = (
            "the hosts of its disks"
            if len(set(homes)) > 1
            else f"host {homes[0]}, which has its disk"
        )
        text = f"it waits for room on {where}; a move would take {format_span(demand.move_s)}"
        return replace(reason, text=text)
    return None


def kept_for_others(cluster: Cluster, demand: Demand) -> Reason:
    """Like `kept_for_whom`, but cheap enough for every pass."""
    others = "a job that is ahead"
    if cluster.has_reservations or cluster.occurrences:
        others += ", a reservation or maintenance"
    text = f"there is room, but it is kept for {others}"
    return Reason(Cause.PRIORITY, text, demand.match.removed)


def _with_closed_room(cluster: Cluster, demand: Demand, lack: Reason) -> Reason:
    """Add the room that is there, but not for this job or not now."""
    inventory, matched = cluster.inventory, demand.match
    ends = cluster.maintenance_ends
    serviced = [row for row in inventory.rows(ends) if matched.limit[row]]
    hosts = [
        f"host {name} is in maintenance until {format_time(ends[name])}"
        for name in sorted(inventory.names_of(serviced), key=ends.__getitem__)
    ]
    hosts += reasons.closed_hosts(inventory, matched)
    left = matched.max_vms - matched.limit[serviced].sum()
    if left < demand.need.count:
        return reasons.needs_closed_hosts(hosts, demand.need.count, left, matched)
    clauses = [lack.text]
    if lack.cause is Cause.DISK and (held_mib := _disk_at_rest_mib(cluster, demand)):
        clauses.append(f"jobs that are not running keep {format_size(held_mib)} on such hosts")
    if hosts:
        clauses.append(reasons.some_of(hosts))
    if lack.cause is Cause.RESOURCE:
        clauses += reasons.devices_set_aside(inventory, demand.job)
    if "failed before" in matched.removed:
        clauses.append(f"it failed to start on host {demand.waiting.failed_on[-1]}")
    return replace(lack, text="; ".join(clauses))


def _disk_at_rest_mib(cluster: Cluster, demand: Demand) -> int:
    hosts = set(cluster.inventory.names_of(demand.match.limit.nonzero()[0].tolist()))
    held = (each for each in cluster.snapshot.holdings if each.job != demand.job.id)
    return sum(each.size.disk_mib for each in held if each.host in hosts)


def kept_for_whom(cluster: Cluster, demand: Demand) -> Reason:
    """For a job without a `shortage`."""
    need, config, until = demand.need, cluster.config, cluster.now + demand.length_s
    if seats := seats_in_the_way(cluster, demand, cluster.now):
        text = seats.text
    elif cluster.timeline.room(need, until).sum() < need.count:
        text = _claimant(
            cluster, *cluster.timeline.first_loss_of_room(need, until), demand.job.project
        )
        if demand.job.has_devices and cluster.has_reservations:
            text += "; a job with devices cannot be suspended, so it needs room for all its time"
    elif (scope := cluster.exceeded_quota(demand)) is not None:
        return reasons.short_of_quota(cluster, demand, scope)
    elif config.policy == "fcfs":
        text = "under fcfs it may not overtake a job that is ahead"
    else:
        text = f"a pass looks only as far as the first {config.depth} jobs that lack room"
    return Reason(Cause.PRIORITY, f"there is room, but {text}", demand.match.removed)


def seats_in_the_way(cluster: Cluster, demand: Demand, begin: float) -> Reason | None:
    """For a job that cannot be suspended, the first occurrence that leaves it too little room."""
    job, end, config = demand.job, begin + demand.length_s, cluster.config
    if not cluster.avoids_seats(job):
        return None

    def is_blocked(until: float) -> bool:
        return not cluster.firm.allows(demand, begin, until)

    met = sorted(
        (start, standing.name_for(job.project))
        for standing in cluster.snapshot.standing
        for start in standing.starts_between(
            begin - held_s(cluster.inventory, config, standing), end + config.lead_s
        )
    )
    first = bisect_left(met, True, key=lambda each: is_blocked(min(max(each[0], begin) + 1, end)))
    if first == len(met):
        return None
    start, name = met[first]
    if begin < start - config.lead_s and is_blocked(start - config.lead_s):
        return None  # something else is in its way sooner
    text = f"it cannot be suspended, and would be in the way of {name} at {format_time(start)}"
    return Reason(Cause.RESERVED, text, demand.match.removed)


def _claimant(cluster: Cluster, row: int, begin: float, project: str) -> str:
    host = cluster.inventory.names[row]
    for work in cluster.snapshot.maintenance:
        if (work.host, work.start) == (host, begin):
            span = f"from {format_time(work.start)} to {format_time(work.end)}"
            return f"it could not end before the maintenance of host {host} {span}"
    slots = (each for each in cluster.slots.values() if each.begin == begin and row in each.rows)
    if (slot := next(slots, None)) is None:
        return "it is kept for a job that is ahead"
    job = slot.demand.job
    if job.reservation:
        name = cluster.occurrences[job.reservation_key].standing.name_for(project)
        return f"it is kept for {name} from {format_time(cluster.slot_of(slot).start)}"
    if job.promised:
        start = format_time(cluster.slot_of(slot).start)
        return f"it is kept for job {job.id}, a reservation from {start}"
    return f"it is kept for job {job.id}, which is ahead"
