"""The jobs that name a standing reservation: when they get their seats, and leave them."""

from collections import defaultdict
from collections.abc import Sequence

from vmq.model.units import format_time
from vmq.scheduling.capacity.arrays import DISK
from vmq.scheduling.decisions import Cause, Reason, Suspend
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.reservations.seating import Seating
from vmq.scheduling.reservations.victims import being_cleared, claim_disk
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Allocation
from vmq.scheduling.snapshot import Phase, ReservationKey, Waiting


def seat_members(
    builder: PlanBuilder, members: Sequence[Waiting]
) -> tuple[list[Allocation], list[Allocation]]:
    """Seats at an occurrence that is under way or near, and seats at one that is further off.

    The members that get none are left waiting.
    """
    cluster = builder.cluster
    waiting: dict[ReservationKey | None, list[Waiting]] = defaultdict(list)
    for each in members:
        waiting[each.job.reservation_key].append(each)
    near: list[Allocation] = []
    distant: list[Allocation] = []
    for key, own in waiting.items():
        if occurrence := cluster.occurrences.get(key):
            seating = Seating(builder, occurrence)
            (near if seating.is_near else distant).extend(seating.seat(own))
        else:
            for each in own:
                reason = Reason(Cause.NO_HOST, f"its reservation {each.job.reservation} is over")
                builder.wait(cluster.demand(each), reason)
    return near, distant


def suspend_members(builder: PlanBuilder) -> None:
    """Suspend those whose occurrence is over, and keep disk for the memory of all."""
    cluster = builder.cluster
    spare_mib = cluster.timeline.free[DISK].copy()
    for active in cluster.active_members:
        if active.phase is Phase.LEAVING:
            continue
        can_be_saved = claim_disk(cluster, active, spare_mib)
        cluster.keep_disk_for_saving(active)
        occurrence = cluster.open_occurrence(active.job)
        at = occurrence.end if occurrence else cluster.now
        if at <= cluster.now and active.phase is Phase.RUNNING and can_be_saved:
            builder.suspends.append(Suspend(active.job.id, None, ends_occurrence=True))
        elif at < active.ends_at:
            builder.planned_suspensions[active.job.id] = at
            builder.wake_at(at)


def waiting_reason(builder: PlanBuilder, allocation: Allocation) -> Reason:
    """For a member that has its seats, and has not started."""
    cluster, demand = builder.cluster, allocation.demand
    if allocation.begin > cluster.now:
        verb = "resumes" if demand.waiting.suspended else "starts"
        start = format_time(allocation.begin + cluster.config.lead_s)
        return Reason(
            Cause.RESERVED, f"it {verb} with reservation {demand.job.reservation} at {start}"
        )
    scope = cluster.exceeded_quota(demand, until=cluster.now)
    if scope is not None and cluster.quotas.scopes[scope].project is not None:
        return reasons.short_of_quota(cluster, demand, scope)
    text = being_cleared(cluster, allocation.rows, "its seat is being cleared for it")
    return Reason(Cause.RESERVED, text)
