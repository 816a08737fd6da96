"""Finds the jobs, or the tasks of an array, that match a selector."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from itertools import islice, takewhile
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import aliased

from vmq.control.core.access import Caller, isolated_projects
from vmq.control.core.detached import read_jobs
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import lookup
from vmq.control.lifecycle import tasks
from vmq.model.results import Result
from vmq.model.selectors import MAX_TASKS_AT_ONCE, Selector
from vmq.model.states import ENDED, State
from vmq.model.task_table import PENDING, STATUSES, Status
from vmq.store.tables import Array, Job, Vm

BATCH = 500
"""How many jobs a list has in memory at once."""


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which rows a list looks through, and which page of them it shows."""

    ended: bool = False
    """Whether it includes the jobs that have ended, although no state or result asks for them."""
    host: str | None = None
    flat: bool = False
    """Whether the tasks that have rows stand in place of their arrays. A host implies that."""
    latest: bool = False
    """Whether a job is left out if a later one has its name."""
    after: int = 0
    limit: int | None = None


def list_jobs(tx: Transaction, caller: Caller, selector: Selector, scope: Scope) -> Iterator[Job]:
    """They are read as they are asked for, outside the session, and so cannot be changed."""
    if selector.array is not None:
        limit = min(scope.limit or MAX_TASKS_AT_ONCE, MAX_TASKS_AT_ONCE)
        return islice(matching_tasks(tx, caller, selector, scope.after), limit)
    query = job_query(tx, caller, selector, scope).with_only_columns(Job.id, Job.name)
    return with_ids(tx, [row[0] for row in matching_rows(tx, query, selector, scope.limit)])


def with_ids(tx: Transaction, ids: Sequence[int]) -> Iterator[Job]:
    for first in range(0, len(ids), BATCH):
        rows = read_jobs(tx, batch := ids[first : first + BATCH])
        for job in map(rows.__getitem__, batch):
            if job.array_id is None:
                yield job
            else:
                array = tx.array(job.array_id)
                yield tasks.with_known_row(tx, array, array.position_of(job.id), job)


def job_query(tx: Transaction, caller: Caller, selector: Selector, scope: Scope) -> Select[Job]:
    """Of a pattern for names it checks only the beginning, and `matching_rows` the rest."""
    is_flat = scope.flat or scope.host
    has_ended_jobs = scope.ended or selector.result
    # Adding 0 keeps the planner of the database from walking every job in order of id.
    order = Job.id if has_ended_jobs and not selector.state else Job.id + 0
    conditions = [
        caller.sees_owned(Job.project, Job.user),
        ~Job.is_array & Job.attempt_of.is_(None) if is_flat else Job.was_submitted,
        order > scope.after,
        *_conditions(selector),
    ]
    if not (has_ended_jobs or selector.state):
        conditions.append(NOT_ENDED)
    if scope.host:
        conditions.append(Job.vms.any(Vm.host == scope.host))
    if scope.latest:
        latest = _latest_of_its_name(isolated_projects(tx, caller))
        conditions.append(NOT_ENDED | (Job.id == latest))
    return select(Job).where(*conditions).order_by(order)


def matching_rows(
    tx: Transaction, query: Select[*tuple[Any, ...]], selector: Selector, limit: int | None = None
) -> Sequence[Any]:
    """The query begins with the id and name. Databases differ in patterns, so this matches them."""
    if selector.name is None and limit:
        return tx.query(query.limit(limit))
    rows = tx.query(query.order_by(None))  # the database would copy each row to sort it
    if selector.name is not None:
        matches = re.compile(translate(selector.name)).match
        rows = [row for row in rows if matches(row[1])]
    return sorted(rows, key=itemgetter(0))[:limit]


def matching_tasks(
    tx: Transaction, caller: Caller, selector: Selector, after: int = 0
) -> Iterator[Job]:
    array = lookup.find_array(tx, caller, selector.array or "")
    if not _covers(selector, array):
        return
    first = max(array.position_of(after) + 1, 0)
    positions = array.tasks.positions(_statuses(selector), first)
    if selector.name is not None:
        positions = (n for n in positions if _has_name(selector, tasks.name_of(array, n)))
    while batch := list(islice(positions, BATCH)):
        rows = read_jobs(tx, [array.task_id(position) for position in batch])
        for position in batch:
            task = tasks.with_known_row(tx, array, position, rows.get(array.task_id(position)))
            if selector.state in (None, task.state):
                yield task


def _conditions(selector: Selector) -> Iterator[ColumnElement[bool]]:
    wanted = {
        Job.user: selector.user,
        Job.project: selector.project,
        Job.state: selector.state,
        Job.result: selector.result,
    }
    yield from (column == value for column, value in wanted.items() if value)
    if selector.since:
        yield Job.submitted_at >= selector.since.timestamp()
    if selector.max_id is not None:
        yield Job.id + 0 <= selector.max_id
    if start := "".join(takewhile(lambda letter: letter not in "*?[", selector.name or "")):
        yield Job.name.startswith(start, autoescape=True)


def _latest_of_its_name(isolated: frozenset[str]) -> ColumnElement[int]:
    other = aliased(Job)
    is_namesake = (other.name == Job.name) & (other.project == Job.project) & other.was_submitted
    if isolated:
        is_namesake &= (other.user == Job.user) | other.project.not_in(sorted(isolated))
    return select(func.max(other.id)).where(is_namesake).scalar_subquery()


def _has_name(selector: Selector, name: str) -> bool:
    return selector.name is None or fnmatchcase(name, selector.name)


def _covers(selector: Selector, array: Array) -> bool:
    """Whether the fields that all its tasks share match."""
    job = array.job
    is_recent = selector.since is None or job.submitted_at >= selector.since.timestamp()
    return (
        is_recent and selector.user in (None, job.user) and selector.project in (None, job.project)
    )


def _statuses(selector: Selector) -> frozenset[Status]:
    """Those that a matching task may have. The table has a task's result in place of its end."""
    if selector.result:
        return frozenset([selector.result])
    if selector.state is None:
        return STATUSES
    if selector.state in ENDED:
        return frozenset([State.DONE, *Result])
    is_waiting = selector.state in (State.QUEUED, State.HELD)
    return frozenset([selector.state, *[PENDING] * is_waiting])
