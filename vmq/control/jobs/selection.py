"""Finds the jobs that a verb is asked of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Row, select, true

from vmq.control.core.access import Caller
from vmq.control.core.loading import AWAITS_STATUS, IDS, NOT_ENDED, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import listing, lookup
from vmq.control.jobs.bulk_verbs import REFUSALS
from vmq.control.jobs.listing import Scope
from vmq.model.errors import Invalid, TooLarge, VmqError
from vmq.model.operations import JobAction, Verb
from vmq.model.results import UNSUCCESSFUL
from vmq.model.roles import Permission
from vmq.model.selectors import MAX_TASKS_AT_ONCE, Selector
from vmq.model.states import ENDED, State
from vmq.model.views.selections import Matches, Refusal
from vmq.store.tables import Job

_COLUMNS = (
    *(Job.id, Job.name, Job.project, Job.user, Job.zone, Job.is_array, Job.array_id),
    *(Job.state, Job.result, Job.retry_until),
)
"""All that is read here of a job."""


@dataclass
class Found:
    jobs: list[Job | Row[Any]] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def count(tx: Transaction, caller: Caller, selector: Selector, verb: JobAction) -> Matches:
    jobs = find(tx, caller, selector, verb).jobs
    tasks = sum(len(tx.array(job.id).tasks) for job in jobs if job.is_array)
    return Matches(jobs=len(jobs), tasks=tasks, max_id=tx.cluster.last_job)


def find(tx: Transaction, caller: Caller, selector: Selector, verb: JobAction) -> Found:
    if bool(selector.jobs) == selector.has_filters:
        raise Invalid("either name the jobs, or select them by name, user, state and the like")
    if selector.jobs:
        return _named(tx, caller, selector)
    if selector.array is not None:
        return Found([*_tasks(tx, caller, selector, verb)])
    scope = Scope(ended=True, latest=verb in (Verb.RETRY, Verb.START))
    query = listing.job_query(tx, caller, selector, scope).where(_usual_for(selector, verb))
    rows = listing.matching_rows(tx, query.with_only_columns(*_COLUMNS), selector)
    if verb is Verb.RETRY and not _is_explicit(selector):
        return Found([row for row in rows if _has_failure(tx, row)])
    return Found([*rows])


def not_to_start(tx: Transaction, caller: Caller, found: Found, verb: JobAction) -> Iterator[range]:
    """The ids of the jobs that the verb will take out of the queue, and of their tasks.

    A job that will refuse is not among them, since it could lose its booking meanwhile.
    """
    may = cache(caller.may)
    for job in found.jobs if verb in (Verb.DESTROY, Verb.HOLD) else ():
        if may(Permission.CONTROL, job.project, job.user):
            if job.is_array:
                yield range(job.id, tx.array(job.id).task_ids.stop)
            elif verb is Verb.DESTROY or job.state is State.QUEUED:
                yield range(job.id, job.id + 1)


def refusal(job: int | str, error: VmqError) -> Refusal:
    return Refusal(str(job), str(error))


def _named(tx: Transaction, caller: Caller, selector: Selector) -> Found:
    """A script may give thousands of ids, so those are looked up together."""
    visible = select(*_COLUMNS).where(
        Job.id.in_(IDS), Job.array_id.is_(None), caller.sees_owned(Job.project, Job.user)
    )
    batches = in_batches([int(ref) for ref in selector.jobs if lookup.is_id(ref)])
    by_ref = {str(row.id): row for batch in batches for row in tx.query(visible, **batch)}
    jobs, refusals = {}, []
    for ref in dict.fromkeys(selector.jobs):
        try:
            job = by_ref.get(ref) or lookup.find_job(tx, caller, ref)
            jobs[job.id] = job
        except REFUSALS as error:
            refusals.append(refusal(ref, error))
    return Found([*jobs.values()], refusals)


def _tasks(tx: Transaction, caller: Caller, selector: Selector, verb: JobAction) -> list[Job]:
    def is_usual(task: Job) -> bool:
        return _has_failure(tx, task) if verb is Verb.RETRY else task.state not in ENDED

    tasks = listing.matching_tasks(tx, caller, selector)
    wanted = tasks if _is_explicit(selector) else filter(is_usual, tasks)
    if len(found := list(islice(wanted, MAX_TASKS_AT_ONCE + 1))) > MAX_TASKS_AT_ONCE:
        raise TooLarge(
            f"over {MAX_TASKS_AT_ONCE:,} tasks match; select fewer, or name the whole array"
        )
    return found


def _is_explicit(selector: Selector) -> bool:
    return bool(selector.state or selector.result)


def _usual_for(selector: Selector, verb: JobAction) -> ColumnElement[bool]:
    """Unless a state or result is given, a verb passes over the history that it cannot act on."""
    if _is_explicit(selector):
        return true()
    if verb is Verb.RETRY:
        return Job.retry_until.is_not(None) | (Job.is_array & NOT_ENDED)
    if verb is Verb.DESTROY:
        return NOT_ENDED | AWAITS_STATUS
    return NOT_ENDED | Job.disk_expires_at.is_not(None) if verb is Verb.START else NOT_ENDED


def _has_failure(tx: Transaction, job: Job | Row[Any]) -> bool:
    if job.is_array:
        return tx.array(job.id).tasks.count(UNSUCCESSFUL) > 0
    is_in_time = job.array_id is not None or (job.retry_until or 0) > tx.now
    return job.result in UNSUCCESSFUL and is_in_time
