"""The first half of a pass: start reservations that are due, and clear hosts for later ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from vmq.model.units import format_time
from vmq.scheduling.decisions import Cause, Reason, Refusal, Suspend, Wait
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.reservations.image_transfers import fetches_for
from vmq.scheduling.reservations.members import seat_members, suspend_members, waiting_reason
from vmq.scheduling.reservations.search import Reservations, reserved_allocations
from vmq.scheduling.reservations.victims import Evictions, being_cleared
from vmq.scheduling.selection.cluster import Allocation
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.reasons import unschedulable
from vmq.scheduling.snapshot import Phase, ReservationKey, Waiting


def serve_reservations(builder: PlanBuilder, reservations: Sequence[Waiting]) -> None:
    cluster = builder.cluster
    suspend_members(builder)
    seated, distant = seat_members(builder, [each for each in reservations if each.job.reservation])
    reservations = [each for each in reservations if not each.job.reservation]
    allocations = reserved_allocations(cluster, reservations)
    broken = _place_again(builder, reservations, allocations)
    allocations.sort(key=lambda allocation: allocation.begin)

    pending = [allocation for allocation in allocations if not _start_if_due(builder, allocation)]
    seated = [allocation for allocation in seated if not _start_if_due(builder, allocation)]
    for allocation, reason in [(each, waiting_reason(builder, each)) for each in seated]:
        _record_member(builder, allocation, reason)
    for each in distant:
        job = each.demand.job.id
        builder.waits[job] = Wait(job, waiting_reason(builder, each), cluster.slot_of(each))
    for allocation in pending:
        _record(builder, allocation)
    pending = [allocation for allocation in pending if not _start_outside_slot(builder, allocation)]
    for demand, reason in broken:
        if not (_may_start(builder, demand) and builder.try_start(demand)):
            builder.wait(demand, reason)
            builder.wake_at((demand.job.at or 0) - cluster.config.lead_s)

    new_members = [each for each in seated + distant if not each.demand.homes]
    builder.fetches += fetches_for(cluster, pending + new_members)
    _preempt_for(builder, pending + seated)
    if distant and builder.explain:
        _foresee_suspensions(builder, pending + seated + distant)


def _place_again(
    builder: PlanBuilder, reservations: Sequence[Waiting], allocations: list[Allocation]
) -> list[tuple[Demand, Reason]]:
    """Add allocations for the jobs that have lost their slots. Return the jobs that get none."""
    cluster, broken = builder.cluster, []
    placed = {allocation.demand.job.id for allocation in allocations}
    if lost := [waiting for waiting in reservations if waiting.job.id not in placed]:
        others = Reservations(cluster.snapshot, cluster.now, allocations)
        for waiting in lost:
            found = others.add(replace(waiting, slot=None))
            if isinstance(found, Refusal):
                broken.append((cluster.demand(waiting), found.reason))
            else:
                allocations.append(found)
    return broken


def _start_if_due(builder: PlanBuilder, allocation: Allocation) -> bool:
    """Only the present is checked: a late start may make the next reservation late too."""
    cluster, demand = builder.cluster, allocation.demand
    if allocation.begin > cluster.now or unschedulable(cluster, demand):
        return False
    if demand.on(allocation.rows).need.room(cluster.timeline.free).sum() < demand.need.count:
        return False
    if cluster.exceeded_quota(demand, until=cluster.now) is not None:
        return False
    builder.start(allocation)
    return True


def _record(builder: PlanBuilder, allocation: Allocation) -> None:
    cluster, demand = builder.cluster, allocation.demand
    slot = demand.waiting.slot or cluster.slot_of(allocation)
    when = "at" if demand.job.deadline is None else "by"
    text = f"it is booked to start {when} {format_time(slot.start)}"
    if allocation.begin <= cluster.now or demand.job.at is demand.job.deadline is None:
        text = being_cleared(cluster, allocation.rows, "its hosts are being cleared for it")
    is_stuck = allocation.begin <= cluster.now and not _cap_can_be_cleared(builder, demand)
    obstacle = builder.nonblocking_reason(demand) if is_stuck else None
    builder.wait(demand, obstacle or Reason(Cause.RESERVED, text), allocation)
    # A late job keeps its original slot, and so its place among the reservations.
    builder.waits[demand.job.id] = replace(builder.waits[demand.job.id], slot=slot)


def _cap_can_be_cleared(builder: PlanBuilder, demand: Demand) -> bool:
    """A cap may have been lowered, or be taken by what stays, such as ended jobs' disks."""
    cluster, quotas = builder.cluster, builder.cluster.quotas
    total = cluster.total(demand)
    if (row := quotas.own_shortage(demand.job, total)) is None:
        return any(each.job.project == demand.job.project for each in cluster.snapshot.active)
    return bool((total <= quotas.capacity[:, row]).all()) and any(
        (each.job.yields or each.phase is Phase.LEAVING) and row in quotas.of(each.job)
        for each in cluster.snapshot.active
    )


def _record_member(builder: PlanBuilder, allocation: Allocation, reason: Reason) -> None:
    cluster, demand = builder.cluster, allocation.demand
    builder.wait(demand, reason, allocation)
    # A slot that is due keeps its time, or every pass would write the job anew.
    slot, wait = demand.waiting.slot, builder.waits[demand.job.id]
    was_due = slot and max(slot.start - cluster.config.lead_s, allocation.begin) <= cluster.now
    if was_due and slot and wait.slot and slot.hosts == wait.slot.hosts:
        builder.waits[demand.job.id] = replace(wait, slot=slot)


def _may_start(builder: PlanBuilder, demand: Demand) -> bool:
    cluster, at = builder.cluster, demand.job.at
    opened = at is None or at - cluster.config.lead_s <= cluster.now
    return opened and not unschedulable(cluster, demand)


def _start_outside_slot(builder: PlanBuilder, allocation: Allocation) -> bool:
    """Start a job early within its window, or a late one on other hosts."""
    cluster, demand = builder.cluster, allocation.demand
    if not _may_start(builder, demand):
        builder.wake_at((demand.job.at or 0) - cluster.config.lead_s)
        return False
    if demand.job.files_mib and allocation.begin > cluster.now:
        demand = demand.within(cluster.inventory.lacking_mib(demand.job.files) == 0)
    cluster.release(allocation)
    if builder.try_start(demand):
        del builder.waits[demand.job.id]
        return True
    cluster.take(allocation)
    return False


def _foresee_suspensions(builder: PlanBuilder, allocations: Sequence[Allocation]) -> None:
    """For readers alone: the jobs that will make way for members, once their occurrence is near."""
    cluster = Reservations(builder.cluster.snapshot, builder.cluster.now, allocations).cluster
    later = PlanBuilder(cluster, explain=False)
    _preempt_for(later, allocations)
    builder.foreseen_suspensions = later.planned_suspensions


def _preempt_for(builder: PlanBuilder, pending: Sequence[Allocation]) -> None:
    cluster, now = builder.cluster, builder.cluster.now
    # The members of one reservation claim their seats together. One by one, they could have a small
    # job suspended on one host, and then a gang that alone would have done for two.
    groups: dict[ReservationKey | int, list[Allocation]] = defaultdict(list)
    for allocation in pending:
        groups[allocation.demand.job.reservation_key or allocation.demand.job.id].append(allocation)
    claims: list[tuple[float, list[int], list[int], int | None]] = [
        (
            group[0].begin,
            [row for each in group for row in each.rows],
            [scope for each in group for scope in cluster.quotas.of(each.demand.job)],
            group[0].demand.job.id,
        )
        for group in groups.values()
    ]
    for work in cluster.snapshot.maintenance:
        if work.end > now and (rows := cluster.inventory.rows([work.host])):
            claims.append((max(work.start, now), rows, [], None))
            builder.wake_at(work.end)

    evictions = Evictions(cluster)
    for at, hosts, scopes, job in sorted(claims, key=lambda claim: claim[0]):
        evictions.clear(hosts, scopes, at, job)
    group_of: dict[int | None, list[Allocation]] = {
        group[0].demand.job.id: group for group in groups.values()
    }
    for eviction, at in evictions.suspension_times():
        victim = eviction.active
        if at <= now and victim.phase is Phase.RUNNING:
            group = group_of.get(eviction.for_job, ())
            freed = set(cluster.inventory.rows(victim.hosts))
            beside = (each.demand.job.id for each in group if not freed.isdisjoint(each.rows))
            builder.suspends.append(Suspend(victim.job.id, next(beside, eviction.for_job)))
        else:
            builder.planned_suspensions[victim.job.id] = max(at, now)
            builder.wake_at(at)
