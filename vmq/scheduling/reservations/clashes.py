"""Whether a new standing reservation is accepted and, if not, on which dates and why."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from vmq.model.units import format_time
from vmq.scheduling.capacity.arrays import Mask
from vmq.scheduling.decisions import Cause, Reason, Refusal
from vmq.scheduling.reservations.seats import SeatSearch, homes_of_members
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.occurrences import held_s
from vmq.scheduling.snapshot import Snapshot, Standing

_MAX_DATES = 10
"""In one message, for each cause."""
_MAX_CAUSES = 4
_MAX_CLASHES = 50
"""The search stops at so many, since it holds the writers' lock."""


def find_seats(
    snapshot: Snapshot, standing: Standing, count: int, now: float
) -> tuple[str, ...] | Refusal:
    search = SeatSearch(snapshot, standing, count, now)
    cluster, demand = search.cluster, search.demand
    if reason := reasons.unschedulable(cluster, demand):
        return Refusal(reason)
    quotas, total = cluster.quotas, cluster.total(demand)
    for row in quotas.of(demand.job):
        if (total > quotas.capacity[:, row]).any():
            left = quotas.capacity[:, row]
            return Refusal(reasons.over_quota(cluster.inventory, quotas, row, total, left))
    room = search.room(search.starts)
    clashes = _quota_clashes(search) if room.sum() >= count else _host_clashes(search)
    if causes := dict(islice(clashes, _MAX_CLASHES)):
        return Refusal(Reason(Cause.RESERVED, _describe(causes, len(search.starts))))
    return tuple(sorted(search.pick(room, count, homes_of_members(snapshot)[standing.key])))


def format_dates(starts: Sequence[float]) -> str:
    more = len(starts) - _MAX_DATES
    return ", ".join(map(format_time, starts[:_MAX_DATES])) + (f" and {more} more" * (more > 0))


def _describe(causes: dict[float, str], occurrences: int) -> str:
    dates: dict[str, list[float]] = {}
    for start, cause in causes.items():
        dates.setdefault(cause, []).append(start)
    clauses = [f"with {cause} at {format_dates(starts)}" for cause, starts in dates.items()]
    if rest := sorted(start for starts in [*dates.values()][_MAX_CAUSES:] for start in starts):
        clauses[_MAX_CAUSES:] = [f"with other bookings at {format_dates(rest)}"]
    if len(causes) == _MAX_CLASHES < occurrences:
        clauses.append("later dates were not checked")
    is_hopeless = len(causes) in (occurrences, _MAX_CLASHES)
    way_out = "try another time" if is_hopeless else "--skip leaves a date out"
    return f"it clashes {'; '.join(clauses)}; {way_out}, or ask for fewer seats"


def _quota_clashes(search: SeatSearch) -> Iterator[tuple[float, str]]:
    for start in search.starts.tolist():
        if (row := search.short_quota(start)) is not None:
            yield start, str(search.cluster.quotas.scopes[row])


def _host_clashes(search: SeatSearch) -> Iterator[tuple[float, str]]:
    """The occurrences that leave too few seats on the hosts that suit those before them."""
    room = limit = search.demand.need.limit
    pending = [search.starts]
    while pending:
        starts = pending.pop()
        left = np.minimum(room, search.room(starts))
        if left.sum() >= search.count:
            room = left
        elif len(starts) > 1:
            pending += reversed(np.array_split(starts, 2))
        else:
            yield (start := float(starts[0])), next(_claimants(search, start, left < limit))


def _claimants(search: SeatSearch, start: float, is_short: Mask) -> Iterator[str]:
    cluster, (begin, end) = search.cluster, search.span(start)
    snapshot, inventory = cluster.snapshot, cluster.inventory
    hosts = set(inventory.names_of(is_short.nonzero()[0].tolist()))
    for work in snapshot.maintenance:
        if work.host in hosts and work.start < end and begin < work.end:
            yield f"the maintenance of host {work.host}"
    for other in snapshot.standing:
        is_near = other.starts_between(
            begin - held_s(inventory, cluster.config, other), end + cluster.config.lead_s
        )
        if is_near and not hosts.isdisjoint(other.hosts):
            name = other.name_for(search.standing.project)
            overlaps = other.starts_between(
                start - other.length_s, start + search.standing.length_s
            )
            yield name if overlaps else f"{name}, which leaves no time to save the VMs in between,"
    for each in search.reserved:
        if each.begin < end and begin < each.end and hosts & set(inventory.names_of(each.rows)):
            yield f"the reservation of job {each.demand.job.id}"
    for active in snapshot.active:
        if active.job.is_firm and begin < cluster.end_of(active) and hosts & set(active.hosts):
            yield f"job {active.job.id}, which cannot be suspended,"
    yield "other bookings"
