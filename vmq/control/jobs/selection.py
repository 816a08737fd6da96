"""Asks one thing of all the jobs that a selector matches, in one transaction."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import ColumnElement, true

from vmq.control.core.access import Caller
from vmq.control.core.loading import NOT_ENDED, jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import listing, lookup, verbs, views
from vmq.control.jobs.listing import Scope
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused, TooLarge, VmqError
from vmq.model.operations import JobAction, Verb
from vmq.model.results import UNSUCCESSFUL
from vmq.model.selectors import MAX_TASKS_AT_ONCE, Selector
from vmq.model.states import ENDED
from vmq.model.views.selections import Matches, Refusal, SelectionTicket
from vmq.store.tables import Job, Operation

REFUSALS = (Forbidden, NotFound, Refused, TooLarge)
"""The errors that concern one job, and let the others go on."""
_CHECKED_FIRST = (Verb.DESTROY, Verb.HOLD)
"""These change nothing before they refuse, so thousands of jobs need no savepoints."""


@dataclass
class _Found:
    jobs: dict[int, Job] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)


def count(tx: Transaction, caller: Caller, selector: Selector, verb: JobAction) -> Matches:
    jobs = _find(tx, caller, selector, verb).jobs.values()
    tasks = sum(len(job.spec.indices) for job in jobs if job.is_array)
    return Matches(jobs=len(jobs), tasks=tasks, max_id=tx.cluster.last_job)


def act(
    tx: Transaction, caller: Caller, selector: Selector, verb: JobAction
) -> tuple[SelectionTicket, list[int]]:
    """Also return the jobs that are in zones, which the caller must ask after the commit."""
    found = _find(tx, caller, selector, verb)
    begun: list[tuple[Job, list[Operation]]] = []
    for job in found.jobs.values():
        try:
            if job.zone is None:
                with _undone_if_refused(tx, verb):
                    begun.append((job, verbs.act(tx, caller, job, verb)))
        except REFUSALS as error:
            found.refusals.append(refusal(job.id, error))
    tickets = tuple(views.ticket(tx, caller, job, operations) for job, operations in begun)
    in_zones = [job.id for job in found.jobs.values() if job.zone is not None]
    return SelectionTicket(tickets, tuple(found.refusals)), in_zones


def refusal(job: int | str, error: VmqError) -> Refusal:
    return Refusal(str(job), str(error))


def _undone_if_refused(tx: Transaction, verb: JobAction) -> AbstractContextManager[None]:
    return nullcontext() if verb in _CHECKED_FIRST else tx.savepoint()


def _find(tx: Transaction, caller: Caller, selector: Selector, verb: JobAction) -> _Found:
    if bool(selector.jobs) == selector.has_filters:
        raise Invalid("either name the jobs, or select them by name, user, state and the like")
    if selector.jobs:
        return _named(tx, caller, selector)
    if selector.array is not None:
        return _Found({task.id: task for task in _tasks(tx, caller, selector, verb)})
    scope = Scope(ended=True, latest=verb in (Verb.RETRY, Verb.START))
    query = listing.job_query(tx, caller, selector, scope).where(_usual_for(selector, verb))
    jobs = jobs_by_id(tx.session, ids := listing.matching_ids(tx, query, selector))
    if verb is Verb.RETRY and not _is_explicit(selector):
        ids = [job for job in ids if _has_failure(tx, jobs[job])]
    return _Found({job: jobs[job] for job in ids})


def _named(tx: Transaction, caller: Caller, selector: Selector) -> _Found:
    found = _Found()
    for ref in dict.fromkeys(selector.jobs):
        try:
            job = lookup.find_job(tx, caller, ref)
            found.jobs[job.id] = job
        except REFUSALS as error:
            found.refusals.append(refusal(ref, error))
    return found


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
    return NOT_ENDED | Job.disk_expires_at.is_not(None) if verb is Verb.START else NOT_ENDED


def _has_failure(tx: Transaction, job: Job) -> bool:
    if job.is_array:
        return tx.array(job.id).tasks.count(UNSUCCESSFUL) > 0
    is_in_time = job.array_id is not None or (job.retry_until or 0) > tx.now
    return job.result in UNSUCCESSFUL and is_in_time
