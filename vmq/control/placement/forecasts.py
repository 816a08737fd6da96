"""Why each job in the queue waits, and when jobs will start, be suspended and resume."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from sqlalchemy import exists, func, select

from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.gates import closed_gate
from vmq.control.placement import grants, shared_plan
from vmq.control.placement.shared_plan import SMALL_CLUSTER, SMALL_QUEUE, Planned
from vmq.control.planner_input import withheld
from vmq.model.states import ALIVE, State
from vmq.scheduling.estimates import FULL_BUDGET, Estimate
from vmq.scheduling.snapshot import Snapshot
from vmq.store.tables import Array, Booking, Job, Maintenance, Reservation

_QUICK_BUDGET = FULL_BUDGET / 20
_NO_ESTIMATE = Estimate()

_OPEN_ARRAYS = select(Array).join(Array.job).where(NOT_ENDED).order_by(Array.job_id)
_GATED = select(Job.id, Job.in_queue, Job.wait_reason).where(Job.gate > "")  # `>` uses the index

HAS_ROOM = "there is room for it"
_NO_SCHEDULER = "there is room for it, but the scheduler is not running; see `vmq doctor`"
_SELECTED = "it is one of many jobs that are being destroyed or held"
_RECOVERING = "the cluster was restored from a backup, and not every host has reported since"


class InQueue(NamedTuple):
    job: int
    cause: str | None
    reason: str
    removed: Mapping[str, int] = MappingProxyType({})
    booked_start: float | None = None


@dataclass(frozen=True)
class Forecast:
    queue: Sequence[InQueue] = ()
    """In order."""
    estimates: Mapping[int, Estimate] = field(default_factory=dict)
    next_tasks: Mapping[int, int] = field(default_factory=dict)
    """For each array with tasks in the queue, the first of them."""

    def estimate_of(self, job: int) -> Estimate:
        return self.estimates.get(job, _NO_ESTIMATE)

    @cached_property
    def reasons(self) -> Mapping[int, str]:
        return {each.job: each.reason for each in self.queue}

    @cached_property
    def places_by_start(self) -> Sequence[int]:
        """In `queue`. Those that have no estimate come last."""
        starts = {job: each.start for job, each in self.estimates.items() if each.start is not None}
        ranks = [starts.get(each.job, math.inf) for each in self.queue]
        return sorted(range(len(ranks)), key=ranks.__getitem__)


def forecast(tx: Transaction, snapshot: Snapshot | None = None) -> Forecast:
    """`snapshot` stands in for the cluster as it is, in a dry run."""
    if snapshot:
        return _forecast(tx, shared_plan.make(tx, snapshot))
    return _forecast(tx, shared_plan.current(tx))


def recent_forecast(tx: Transaction) -> Forecast:
    """On a large cluster it may lack the changes of the last few seconds."""
    return shared_plan.recent(tx).derive(tx, _forecast)


def quick_forecast(tx: Transaction) -> Forecast | None:
    """For a list, which is mostly read for other things. None on a long queue or large cluster."""
    waiting = select(Job.id).where(Job.in_queue).limit(SMALL_QUEUE + 1).subquery()
    booked = select(Booking.vm_id).limit(SMALL_CLUSTER + 1).subquery()
    for rows, limit in ((waiting, SMALL_QUEUE), (booked, SMALL_CLUSTER)):
        if tx.session.scalars(select(func.count()).select_from(rows)).one() > limit:
            return None
    return _forecast(tx, shared_plan.current(tx, _QUICK_BUDGET))


def _forecast(tx: Transaction, planned: Planned) -> Forecast:
    is_stalled = tx.cluster.ticked_at > 0 and not tx.is_ticking
    has_room = _NO_SCHEDULER if is_stalled else HAS_ROOM
    queue = [InQueue(start.job, None, has_room) for start in planned.plan.starts]
    for wait in planned.plan.waits:
        reason, booked_start = wait.reason, wait.slot.start if wait.slot else None
        queue.append(InQueue(wait.job, reason.cause, reason.text, reason.removed, booked_start))
    if selected := withheld.waiting_ids(tx):
        queue = [each for each in queue if each.job not in selected]  # the plan may be older
        queue += [InQueue(job, None, _SELECTED) for job in sorted(selected)]
    for job, is_in_queue, text in sorted(tx.query(_GATED)):
        if is_in_queue:
            queue.append(InQueue(job, None, text or own_reason(tx, tx.session.get_one(Job, job))))
    if tx.cluster.recovering:
        return Forecast([InQueue(each.job, None, _RECOVERING) for each in queue])
    if tx.settings.wiki.is_on:
        return Forecast(_under_maui(tx, queue))
    arrays = tx.session.scalars(_OPEN_ARRAYS).all()
    estimates = {} if is_stalled else _behind_arrays(planned, arrays)
    return Forecast(queue, estimates, _next_tasks(queue, arrays))


def _next_tasks(queue: Sequence[InQueue], arrays: Sequence[Array]) -> dict[int, int]:
    found = {}
    for array in arrays:
        own = array.task_ids
        if task := next((each.job for each in queue if each.job in own), None):
            found[array.job_id] = task
    return found


def _behind_arrays(planned: Planned, arrays: Sequence[Array]) -> Mapping[int, Estimate]:
    """The planner has not seen an array's pending tasks, which are older than later jobs.

    They go before the same user's later jobs, and perhaps before those of others.
    """
    ahead = [array for array in arrays if array.may_expand]
    if not ahead:
        return planned.estimates
    estimates, starting = dict(planned.estimates), {start.job for start in planned.plan.starts}
    for job in (waiting.job for waiting in planned.snapshot.waiting):
        users = {
            array.job.user
            for array in ahead
            if (array.job.queued_at, array.task_ids[-1]) < (job.submitted_at, job.id)
        }
        if users and job.id in estimates and not (job.promised or job.id in starting):
            rough = replace(estimates[job.id], is_rough=True)
            estimates[job.id] = Estimate() if job.user in users else rough
    return estimates


def concerns(tx: Transaction, job: Job) -> bool:
    """Whether a forecast may say anything of the job. If not, none need be made for it."""
    if job.is_array:
        return State.QUEUED in tx.array(job.id).tasks.counts or job.in_queue
    if job.state in ALIVE and job.zone is None:
        is_reserved = exists().where(Job.state == State.SCHEDULED) | exists(Reservation.name)
        return job.reservation is not None or bool(
            tx.session.scalar(select(is_reserved | exists().where(Maintenance.end_at > tx.now)))
        )
    return job.in_queue or (job.state is State.SUSPENDING and job.desired_state is State.RUNNING)


def own_reason(tx: Transaction, job: Job) -> str:
    """Why a job that the planner is not asked about does not run."""
    if closed := closed_gate(tx, job):
        return closed.reason
    if job.spec.devices and job.state in ALIVE:
        return "it is not waiting; it has devices, so it is never suspended or moved"
    return _NOT_WAITING.get(job.state, "it is not waiting")


_NOT_WAITING = {
    State.STOPPED: "it is stopped until `vmq start`",
    State.UNKNOWN: "its host is silent; see `vmq host list`",
}


def _under_maui(tx: Transaction, queue: Sequence[InQueue]) -> list[InQueue]:
    """The planner can still say what a job lacks, but not when or where it will start."""
    granted = set(tx.session.scalars(select(Job.id).where(Job.granted_hosts.is_not(None))))
    return [
        InQueue(each.job, None, grants.WAITS_FOR_ROOM)
        if each.job in granted
        else InQueue(each.job, each.cause, f"Maui has not started it; {each.reason}")
        for each in queue
    ]
