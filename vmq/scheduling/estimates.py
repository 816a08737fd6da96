"""When jobs will start if every job runs to its limit and no other arrives.

No formula follows backfilling, preemption and the choice of hosts, so the planner itself is run on
a virtual cluster, from one event to the next.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from vmq.scheduling.decisions import Cause, Plan, Wait
from vmq.scheduling.planner import plan
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.reasons import unschedulable
from vmq.scheduling.snapshot import Active, Indexed, Phase, Snapshot, Waiting, indexed
from vmq.scheduling.virtual.cluster import Overheads, VirtualCluster

# Work is counted, not timed, so that a snapshot always gives the same answer. A unit is about a
# microsecond.
FULL_BUDGET = 1_000_000.0
_ROUGH_PART = 0.1
"""Of the budget, spent on top of it on the jobs that it did not reach."""
_PASS_COST = 300
_WAIT_COST = 40
_SEARCH_COST = 300
"""Of finding one job's earliest start. It doubles with each thousand hosts and running jobs."""
_MIN_ROUGH = 5


@dataclass(frozen=True, slots=True)
class Estimate:
    start: float | None = None
    """When the job next runs, after any transfer and restoring. None if that may be never."""
    hosts: tuple[str, ...] = ()
    suspension: float | None = None
    """For a job that runs now, when it will be suspended. `start` is then when it resumes."""
    is_rough: bool = False
    """The budget ran out before the job's turn, so jobs were just lined up in their order."""


def estimate(
    snapshot: Snapshot,
    now: float,
    explained: Plan,
    overheads: Overheads,
    budget: float = FULL_BUDGET,
) -> dict[int, Estimate]:
    """For the jobs that wait or will be suspended. `explained` is the plan for this snapshot."""
    cluster = VirtualCluster(snapshot, now, overheads)
    running = {each.job.id for each in snapshot.active}
    found: dict[int, Estimate] = {}
    state, planned, spent = snapshot, explained, 0.0
    queue = _by_id(snapshot.waiting)
    while True:
        cluster.apply(planned)
        _record(found, cluster, planned, running)
        at = min(cluster.next_event, _next_pass_at(cluster.now, planned, overheads))
        if snapshot.standing or any(each.job.reservation for each in snapshot.active):
            goes_on = _more_to_learn(cluster, planned, found, running)
        else:
            goes_on = _more_may_start(cluster, planned)
        if at == math.inf or not (state.maintenance or goes_on):
            return found
        spent += _cost(state, planned)
        if spent > budget:
            queue = _following(queue, cluster, planned, ())
            for job, rough in _lined_up(
                cluster, queue, explained.waits, overheads, budget * _ROUGH_PART
            ):
                _add_start(found, job, rough)
            return found
        queue = _following(queue, cluster, planned, cluster.advance(at))
        state = replace(cluster.snapshot(), waiting=queue)
        planned = plan(state, at)


def _next_pass_at(now: float, planned: Plan, overheads: Overheads) -> float:
    """A real cluster also has a pass when guests have started, and that may move bookings."""
    is_booked = any(wait.slot for wait in planned.waits)
    after_starts = now + overheads.start_s if planned.starts and is_booked else math.inf
    return min(after_starts, (planned.next_pass_at or math.inf) + overheads.delay_s)


def _by_id(waiting: Sequence[Waiting]) -> Indexed[Waiting]:
    """As the control plane lists them, since the order breaks ties."""
    ids = (queue := indexed(waiting)).column("job.id")
    return queue if (ids[1:] > ids[:-1]).all() else Indexed(sorted(queue, key=attrgetter("job.id")))


def _following(
    queue: Indexed[Waiting], cluster: VirtualCluster, applied: Plan, left: Sequence[Active]
) -> Indexed[Waiting]:
    """The cluster's queue, from the last one, so that the next plan need not sort it again."""
    changed = {start.job for start in applied.starts}
    changed.update(wait.job for wait in applied.waits if wait.slot)
    changed.update(each.job.id for each in queue.where("slot"))
    changed.update(each.job.id for each in left)
    return queue.updated(changed, filter(None, map(cluster.waiting.get, changed)))


def _more_may_start(cluster: VirtualCluster, planned: Plan) -> bool:
    without_host = sum(wait.reason.cause is Cause.NO_HOST for wait in planned.waits)
    return len(cluster.waiting) > without_host or cluster.has_victims


def _more_to_learn(
    cluster: VirtualCluster, planned: Plan, found: dict[int, Estimate], running: set[int]
) -> bool:
    """Members wait again after each occurrence, but only a job's first start counts."""
    active = cluster.active.values()
    started = {job for job, each in found.items() if each.start is not None}
    untouched = running - found.keys()
    for each in active:
        if each.resumes_as and each.job.id not in started:
            return True
        if each.job.id in untouched and _may_be_suspended(each, planned):
            return True
    limits = [(each.job, each.ends_at) for each in active if each.phase is not Phase.LEAVING]
    limits += [(each.job, each.time_s) for each in cluster.waiting.values() if each.slot]
    limits += [(each.job, each.resumes_as.time_s) for each in active if each.resumes_as]
    frees_seats = {job.reservation_key for job, limit in limits if limit < math.inf}
    without_host = {wait.job for wait in planned.waits if wait.reason.cause is Cause.NO_HOST}
    return any(
        not each.job.reservation or each.slot or each.job.reservation_key in frees_seats
        for job, each in cluster.waiting.items()
        if job not in without_host and job not in started
    )


def _may_be_suspended(active: Active, planned: Plan) -> bool:
    """A preemptible job has a limit, so waiting for its end takes only so many occurrences."""
    return active.job.id in planned.planned_suspensions or (
        active.job.yields and active.ends_at < math.inf
    )


def _record(
    found: dict[int, Estimate], cluster: VirtualCluster, planned: Plan, running: set[int]
) -> None:
    for suspend in planned.suspends:
        if suspend.job in running:
            found.setdefault(suspend.job, Estimate(suspension=cluster.now))
    for start in planned.starts:
        _add_start(found, start.job, Estimate(cluster.running_from(start.job), start.hosts))


def _add_start(found: dict[int, Estimate], job: int, new: Estimate) -> None:
    """Only a job's first start counts."""
    known = found.get(job, Estimate())
    if known.start is None:
        found[job] = replace(new, suspension=known.suspension)


def _search_cost(snapshot: Snapshot) -> float:
    return _SEARCH_COST * (1 + (len(snapshot.hosts) + len(snapshot.active)) / 1000)


def _cost(snapshot: Snapshot, planned: Plan) -> float:
    rows = len(snapshot.active) + len(snapshot.holdings) + len(snapshot.waiting)
    searches = sum(wait.slot is not None for wait in planned.waits)
    return _PASS_COST + rows + _WAIT_COST * len(planned.waits) + searches * _search_cost(snapshot)


def _lined_up(
    virtual: VirtualCluster,
    queue: Indexed[Waiting],
    order: Sequence[Wait],
    overheads: Overheads,
    budget: float,
) -> Iterator[tuple[int, Estimate]]:
    """Give each job in turn its earliest room. This knows nothing of gaps or of suspensions."""
    snapshot = replace(virtual.snapshot(), waiting=queue)
    config = replace(snapshot.config, lead_s=overheads.start_s, shutdown_s=overheads.stop_s)
    cluster = Cluster(replace(snapshot, config=config), virtual.now)
    place = {wait.job: index for index, wait in enumerate(order)}
    booked = {each.job.id for path in ("slot", "job.promised") for each in queue.where(path)}
    searches, after = max(_MIN_ROUGH, budget / _search_cost(snapshot)), virtual.now
    for job in sorted(virtual.waiting, key=lambda job: place.get(job, -1)):
        if searches <= 0 and job not in booked:
            continue
        waiting, allocation = virtual.waiting[job], None
        if waiting.job.promised:
            allocation = cluster.allocation_of(cluster.demand(waiting))
        elif searches > 0 and not unschedulable(cluster, demand := cluster.demand(waiting)):
            searches -= 1
            allocation = cluster.earliest(demand, after, prefer_busy=True)
            if allocation and config.policy == "fcfs":
                after = allocation.begin
        if allocation:
            cluster.take(allocation)
        if slot := cluster.slot_of(allocation) if allocation else waiting.slot:
            yield job, Estimate(slot.start, slot.hosts, is_rough=True)
