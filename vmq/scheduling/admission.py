"""Whether a new job is accepted and, if it is a reservation, which slot it gets."""

import math
from dataclasses import replace

import numpy as np

from vmq.model.jobs import Quota
from vmq.model.projects import Right, Terms
from vmq.model.units import HOUR_S, format_span, format_time
from vmq.scheduling.capacity.arrays import DISK
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.decisions import Accepted, Cause, Reason, Refusal
from vmq.scheduling.reservations.clashes import find_seats
from vmq.scheduling.reservations.search import Reservations, reserved_allocations
from vmq.scheduling.reservations.seating import misfit
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.filters import match
from vmq.scheduling.selection.occurrences import seats_by_row
from vmq.scheduling.snapshot import Job, Snapshot, Standing, Waiting, indexed

_PAST_S = 60.0
"""How far in the past `--at` may lie, since clocks differ and people type whole minutes."""


def needs_timeline(job: Job) -> bool:
    """If not, `admit` looks only at the hosts, the projects and the config."""
    return job.is_privileged


def admit(snapshot: Snapshot, waiting: Waiting, now: float, *, admin: bool) -> Accepted | Refusal:
    job = waiting.job
    others = [each for each in snapshot.waiting if each.job.id != job.id]
    snapshot = replace(snapshot, waiting=others, newcomer=job)
    reason = None if admin else beyond_rights(snapshot, waiting, now)
    if reason := reason or _never_fits(snapshot, waiting, now):
        return Refusal(reason)
    if not job.promised:
        return Accepted()
    if job.reservation:
        reason = _unfit_member(snapshot, waiting, now)
        return Refusal(reason) if reason else Accepted()
    if job.at is not None and job.deadline is None and job.at < now - _PAST_S:
        text = f"its start, {format_time(job.at)}, is in the past; give a later time, or --now"
        return Refusal(Reason(Cause.RESERVED, text))

    cluster = Cluster(snapshot, now)
    existing = reserved_allocations(cluster, others)
    found = Reservations(snapshot, now, existing).add(waiting)
    if isinstance(found, Allocation):
        return Accepted(cluster.slot_of(found))
    return _by_moving_others(cluster, waiting, existing) or found


def admit_standing(
    snapshot: Snapshot, standing: Standing, count: int, now: float, *, admin: bool
) -> tuple[str, ...] | Refusal:
    """The host of each of a new standing reservation's `count` seats."""
    if standing.starts[0] < now - _PAST_S or standing.next_start(now) is None:
        text = f"its start, {format_time(standing.starts[0])}, is in the past; give a later time"
        return Refusal(Reason(Cause.RESERVED, text))
    if not admin:
        terms = snapshot.projects.get(standing.project, Terms())
        if standing.length_s > terms.ttl_s:
            limit = format_span(terms.ttl_s)
            text = f"project {standing.project} may hold room for at most {limit} at a time"
            return Refusal(Reason(Cause.QUOTA, text))
        last = replace(standing.seat, at=standing.starts[-1])
        in_all = Waiting(job=last, count=count, time_s=standing.time_left_s(now))
        if reason := beyond_rights(snapshot, in_all, now):
            return Refusal(reason)
    return find_seats(snapshot, standing, count, now)


def _unfit_member(snapshot: Snapshot, waiting: Waiting, now: float) -> Reason | None:
    """More jobs than seats are accepted, since seats come free. They wait their turn."""
    job, inventory = waiting.job, inventory_of(snapshot)
    standing = next((each for each in snapshot.standing if each.key == job.reservation_key), None)
    if standing is None or standing.next_start(now) is None:
        text = f"project {job.project} has no reservation {job.reservation}"
        return Reason(Cause.RESERVED, f"{text}; see `vmq reservation list`")
    if reason := misfit(standing, waiting):
        return reason
    limit = match(inventory, waiting, snapshot.config, all_hosts=True).limit
    if np.minimum(limit, seats_by_row(inventory, standing)).sum() < waiting.count:
        hosts = ", ".join(dict.fromkeys(standing.hosts))
        text = f"the hosts of reservation {standing.name} do not suit it; they are {hosts}"
        return Reason(Cause.NO_HOST, text)
    return None


def _never_fits(snapshot: Snapshot, waiting: Waiting, now: float) -> Reason | None:
    job, inventory = waiting.job, inventory_of(snapshot)
    terms = snapshot.projects.get(job.project, Terms())
    if job.quota is Quota.PRIVATE and not (terms.private_cpus or terms.private_memory_mib):
        text = f"project {job.project} has no private quota; use the shared one, or ask an admin"
        return Reason(Cause.QUOTA, text)
    matched = match(inventory, waiting, snapshot.config, all_hosts=True)
    if inventory.hosts and matched.max_vms < waiting.count:
        return reasons.infeasible(inventory, waiting, matched)
    quotas = Quotas(snapshot, inventory, now, all_hosts=True)
    total = inventory.total(matched.size, waiting.count)
    if waiting.homes:
        total[DISK] = 0
    row = quotas.own_shortage(job, total)
    if row is None or (not inventory.hosts and quotas.scopes[row].project is None):
        return None
    return reasons.over_quota(inventory, quotas, row, total, quotas.capacity[:, row])


def rights_used(job: Job) -> list[Right]:
    """A private job needs no right to start at once or to be exempt from preemption."""
    shared = job.quota is Quota.SHARED
    used = {
        Right.AT: job.at is not None,
        Right.NOW: job.immediate and shared,
        Right.DEADLINE: job.deadline is not None,
        Right.NO_PREEMPT: not job.preemptible and shared,
    }
    return [right for right, is_used in used.items() if is_used]


def beyond_rights(snapshot: Snapshot, waiting: Waiting, now: float) -> Reason | None:
    job = waiting.job
    terms, used = snapshot.projects.get(job.project, Terms()), rights_used(job)
    for right in used:
        if right not in terms.rights:
            text = f"project {job.project} has no right to --{right}; an admin can grant it"
            return Reason(Cause.QUOTA, text)
    if kind := next((kind for kind in job.size.devices if kind not in terms.devices), None):
        kept = "".join(f"{other}={count}," for other, count in terms.devices.items())
        text = (
            f"project {job.project} has no allowance of {kind} devices; an admin can give it one "
            f"with `vmq project set {job.project} --devices {kept}{kind}=N`"
        )
        return Reason(Cause.QUOTA, text)
    if terms.max_advance_s is not None and (job.at or now) - now > terms.max_advance_s:
        limit = format_span(terms.max_advance_s)
        return Reason(Cause.QUOTA, f"project {job.project} may reserve at most {limit} ahead")
    return over_reserved_hours(snapshot, job, waiting.count * waiting.time_s, now)


def over_reserved_hours(snapshot: Snapshot, job: Job, vm_s: float, now: float) -> Reason | None:
    limit = snapshot.projects.get(job.project, Terms()).max_reserved_cpu_hours
    if limit is None or not rights_used(job):
        return None
    waiting = indexed(snapshot.waiting).where("job.is_privileged")
    active = indexed(snapshot.active).where("job.is_privileged")
    to_run = [(each.job, each.count * each.time_s) for each in waiting]
    to_run += [(each.job, len(each.hosts) * max(each.ends_at - now, 0)) for each in active]
    taken = sum(
        other.size.cpus * length_s / HOUR_S
        for other, length_s in to_run
        if other.project == job.project and rights_used(other)
    )
    taken += sum(
        len(each.hosts) * each.size.cpus * each.time_left_s(now) / HOUR_S
        for each in snapshot.standing
        if each.project == job.project
    )
    wanted = job.size.cpus * vm_s / HOUR_S
    if taken + wanted <= limit:
        return None
    needs = f"needs {wanted:.4g} reserved vCPU-hours" if wanted < math.inf else "has no --time"
    text = f"it {needs}; project {job.project} may have {limit:g}, and has {taken:.4g}"
    return Reason(Cause.QUOTA, text)


def _by_moving_others(
    cluster: Cluster, new: Waiting, existing: list[Allocation]
) -> Accepted | None:
    """Place the new job and all reservations that have a window anew, the most urgent first."""
    snapshot, now = cluster.snapshot, cluster.now

    def movable(allocation: Allocation) -> bool:
        job = allocation.demand.job
        return job.deadline is not None and not job.immediate and allocation.begin > now

    def last_start(waiting: Waiting) -> float:
        job = waiting.job
        return -math.inf if job.deadline is None or job.immediate else job.deadline - waiting.time_s

    to_move = [allocation.demand.waiting for allocation in existing if movable(allocation)]
    if not to_move:
        return None
    fixed = [allocation for allocation in existing if not movable(allocation)]
    placed, slots = Reservations(snapshot, now, fixed), {}
    for waiting in sorted([new, *to_move], key=last_start):
        found = placed.add(waiting)
        if isinstance(found, Refusal):
            return None
        slots[waiting.job.id] = cluster.slot_of(found)
    moved = {each.job.id: slots[each.job.id] for each in to_move if slots[each.job.id] != each.slot}
    return Accepted(slots[new.job.id], moved)
