"""The first half of a pass: start what is promised, and clear hosts for what will be."""

from collections.abc import Sequence
from dataclasses import replace

from vmq.model.units import format_time
from vmq.scheduling.cluster import Booking
from vmq.scheduling.decisions import Cause, Reason, Refusal, Suspend
from vmq.scheduling.demand import Demand
from vmq.scheduling.draft import Draft
from vmq.scheduling.reasons import hopeless
from vmq.scheduling.reserving import promised_bookings, reserve
from vmq.scheduling.snapshot import Phase, Waiting
from vmq.scheduling.transfers import fetches_for
from vmq.scheduling.victims import Evictions


def keep_promises(draft: Draft, promised: Sequence[Waiting]) -> None:
    cluster = draft.cluster
    bookings = promised_bookings(cluster, promised)
    broken = _place_again(draft, promised, bookings)
    bookings.sort(key=lambda booking: booking.begin)

    pending = [booking for booking in bookings if not _start_if_due(draft, booking)]
    for booking in pending:
        _record(draft, booking)
    pending = [booking for booking in pending if not _start_otherwise(draft, booking)]
    for demand, reason in broken:
        if not (_may_start(draft, demand) and draft.try_start(demand)):
            draft.wait(demand, reason)
            draft.wake_at((demand.job.at or 0) - cluster.config.lead_s)

    draft.fetches += fetches_for(cluster, pending)
    _make_way(draft, pending)


def _place_again(
    draft: Draft, promised: Sequence[Waiting], bookings: list[Booking]
) -> list[tuple[Demand, Reason]]:
    """Add bookings for the jobs that have lost theirs, and return those for which there is none."""
    cluster, broken = draft.cluster, []
    placed = {booking.demand.job.id for booking in bookings}
    for waiting in promised:
        if waiting.job.id not in placed:
            found = reserve(cluster.snapshot, replace(waiting, slot=None), cluster.now, bookings)
            if isinstance(found, Refusal):
                broken.append((cluster.demand(waiting), found.reason))
            else:
                bookings.append(found)
    return broken


def _start_if_due(draft: Draft, booking: Booking) -> bool:
    """Only the present is checked: if the job is late, so may be the one after it."""
    cluster, demand = draft.cluster, booking.demand
    if booking.begin > cluster.now or hopeless(cluster, demand):
        return False
    if demand.on(booking.rows).need.room(cluster.hosts.free).sum() < demand.need.count:
        return False
    if cluster.short_account(demand, until=cluster.now) is not None:
        return False
    draft.start(booking)
    return True


def _record(draft: Draft, booking: Booking) -> None:
    cluster, demand = draft.cluster, booking.demand
    slot = demand.waiting.slot or cluster.slot_of(booking)
    text = f"it is booked to start at {format_time(slot.start)}"
    if booking.begin <= cluster.now or demand.job.at is demand.job.deadline is None:
        text = "its hosts are being cleared for it"
    # Disks that the project's ended jobs keep count against its cap, and nothing will clear them.
    is_stuck = booking.begin <= cluster.now and all(
        active.job.project != demand.job.project for active in cluster.snapshot.active
    )
    obstacle = draft.stands_aside(demand) if is_stuck else None
    draft.wait(demand, obstacle or Reason(Cause.RESERVED, text), booking)
    # A late job keeps the time that it was promised, and with that its turn.
    draft.waits[demand.job.id] = replace(draft.waits[demand.job.id], slot=slot)


def _may_start(draft: Draft, demand: Demand) -> bool:
    cluster, at = draft.cluster, demand.job.at
    opened = at is None or at - cluster.config.lead_s <= cluster.now
    return opened and not hopeless(cluster, demand)


def _start_otherwise(draft: Draft, booking: Booking) -> bool:
    """Start a job early within its window, or a late one on other hosts."""
    cluster, demand = draft.cluster, booking.demand
    if not _may_start(draft, demand):
        draft.wake_at((demand.job.at or 0) - cluster.config.lead_s)
        return False
    if demand.job.image_mib and booking.begin > cluster.now:
        demand = demand.within(~cluster.table.lacking(demand.job.image))
    cluster.give_back(booking)
    if draft.try_start(demand):
        del draft.waits[demand.job.id]
        return True
    cluster.take(booking)
    return False


def _make_way(draft: Draft, pending: Sequence[Booking]) -> None:
    cluster, now = draft.cluster, draft.cluster.now
    claims: list[tuple[float, list[int], list[int], int | None]] = [
        (booking.begin, booking.rows, cluster.quotas.of(booking.demand.job), booking.demand.job.id)
        for booking in pending
    ]
    for work in cluster.snapshot.maintenance:
        if work.end > now and (rows := cluster.table.rows([work.host])):
            claims.append((max(work.start, now), rows, [], None))
            draft.wake_at(work.end)

    evictions = Evictions(cluster)
    for at, hosts, accounts, job in sorted(claims, key=lambda claim: claim[0]):
        evictions.clear(hosts, accounts, at, job)
    for eviction, at in evictions.timetable():
        victim = eviction.active
        if at <= now and victim.phase is Phase.RUNNING:
            draft.suspends.append(Suspend(victim.job.id, eviction.for_job))
        else:
            draft.planned_suspensions[victim.job.id] = max(at, now)
            draft.wake_at(at)
