"""Asks one verb of as many jobs as a short transaction can take.

Each job goes through `verbs.act`, as if it were alone. What differs is how its rows are loaded.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from sqlalchemy import exists, func, select

from vmq.control.core.access import Caller
from vmq.control.core.detached import editing_jobs
from vmq.control.core.loading import IDS
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import lookup, verbs
from vmq.control.planner_input.demand import JOB_COLUMNS, planner_job
from vmq.model.errors import Forbidden, NotFound, Refused, TooLarge, VmqError
from vmq.model.operations import JobAction, Verb
from vmq.model.selectors import Selector
from vmq.model.states import State
from vmq.scheduling.admission import needs_timeline
from vmq.store.tables import Job, Operation, Vm

REFUSALS = (Forbidden, NotFound, Refused, TooLarge)
"""The errors that concern one job, and let the others go on."""

MAX_COST = 500
"""Of one transaction. A VM of a simple job costs 1, which is about a fifth of a millisecond."""
_VM_COST = 10
_LARGE_COST = 50
"""Of an array, a task that must first be given a row, and a job that is admitted against all the
bookings in the cluster."""

_CHECKED_FIRST = (Verb.DESTROY, Verb.HOLD)
"""These change nothing before they refuse, so they need no savepoints."""
_ADMITTING = (Verb.RELEASE, Verb.RESUME, Verb.RETRY, Verb.START)
_FOR_SIMPLE_JOBS = (Verb.DESTROY, Verb.HOLD, Verb.RELEASE)
IS_SIMPLE = (
    Job.state.in_([State.QUEUED, State.HELD, State.SCHEDULED])
    & Job.was_submitted
    & ~(Job.is_array | Job.has_dependencies | Job.is_awaited)
    & ~exists().where(Vm.job_id == Job.id, Vm.bookings.any() | Vm.operation.has())
)
"""It waits, has nothing on any host, and no other job depends on it or it on another."""
_VM_COUNT = select(func.count()).where(Vm.job_id == Job.id).scalar_subquery()
_KINDS = select(Job.id, Job.is_array, IS_SIMPLE, _VM_COUNT).where(Job.id.in_(IDS))
_DEMANDS = select(*JOB_COLUMNS).where(Job.id.in_(IDS))

Begun = list[tuple[Job, list[Operation]]]


@dataclass
class Outcomes:
    begun: Begun = field(default_factory=list)
    simple: Begun = field(default_factory=list)
    """Not among `begun`. These rows are outside the session, so they outlast the transaction."""
    refused: dict[int, VmqError] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.begun) + len(self.simple) + len(self.refused)


def act_on_first(
    tx: Transaction, caller: Caller, verb: JobAction, ids: Sequence[int], selector: Selector
) -> Outcomes:
    """Act on at least one. A job must still have any state and result that the selector names."""
    is_simple = dict(_first(tx, verb, ids[:MAX_COST]))
    outcomes = act_on_simple(
        tx, caller, verb, [job for job in is_simple if is_simple[job]], selector
    )
    others = [job for job in is_simple if not is_simple[job]]
    found = lookup.with_ids(tx, others)
    for job_id in others:
        try:
            job = _still_selected(
                found.get(job_id) or lookup.find_job(tx, caller, str(job_id)), selector
            )
            with _undone_if_refused(tx, verb):
                operations = verbs.act(tx, caller, job, verb)
            outcomes.begun.append((job, operations))
        except REFUSALS as error:
            outcomes.refused[job_id] = error
    return outcomes


def act_on_simple(
    tx: Transaction, caller: Caller, verb: JobAction, ids: Collection[int], selector: Selector
) -> Outcomes:
    """Such jobs are changed outside the session, so this comes before it has loaded any job."""
    outcomes = Outcomes()
    with editing_jobs(tx, ids) as jobs:
        for job_id in ids:
            try:
                job = _still_selected(jobs[job_id], selector)
                outcomes.simple.append((job, verbs.act(tx, caller, job, verb)))
            except REFUSALS as error:
                outcomes.refused[job_id] = error
    return outcomes


def _first(tx: Transaction, verb: JobAction, ids: Sequence[int]) -> Iterator[tuple[int, bool]]:
    """Those that this transaction takes, each with whether it is simple."""
    kinds = {job: kind for job, *kind in tx.query(_KINDS, ids=ids)}
    demands = tx.query(_DEMANDS, ids=ids) if verb in _ADMITTING else ()
    privileged = {row.id for row in demands if needs_timeline(planner_job(row))}
    cost = 0
    for job in ids:
        is_array, is_simple, vms = kinds.get(job, (False, False, 1))
        gets_row = job not in kinds and verb is not Verb.DESTROY
        is_large = is_array or gets_row or job in privileged
        is_simple = is_simple and verb in _FOR_SIMPLE_JOBS and not is_large
        yield job, is_simple
        cost += vms if is_simple else vms * _VM_COST + is_large * _LARGE_COST
        if cost >= MAX_COST:
            return


def _still_selected(job: Job, selector: Selector) -> Job:
    if selector.state not in (None, job.state) or selector.result not in (None, job.result):
        raise Refused(f"job {job.name} has changed since it was selected, and is {job.state}")
    return job


def _undone_if_refused(tx: Transaction, verb: JobAction) -> AbstractContextManager[None]:
    return nullcontext() if verb in _CHECKED_FIRST else tx.savepoint()
