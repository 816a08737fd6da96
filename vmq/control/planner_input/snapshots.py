"""Takes the planner's snapshot from the database. All that is in use is read from the bookings."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import bindparam, select

from vmq.control.core.memo import KnownJobs
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import booked, delegated, queued
from vmq.control.planner_input.supply import planner_hosts
from vmq.scheduling.snapshot import Maintenance, Snapshot, Usage
from vmq.store import tables
from vmq.store.tables import Booking, Job, Project, Vm

_T = TypeVar("_T")

_PROJECTS = select(Project.name, Project.terms)
_USES = select(*tables.Usage.__table__.columns)
_MAINTENANCE = select(
    tables.Maintenance.host, tables.Maintenance.start_at, tables.Maintenance.end_at
).where(tables.Maintenance.end_at > bindparam("now"))
_JOBS = select(Job.id, Job.in_queue)
_IN_PLAY = _JOBS.where(Job.in_queue).union(_JOBS.where(Job.id.in_(select(Vm.job_id).join(Booking))))
_CHANGED = _JOBS.where(Job.change > bindparam("change"))


def outline(tx: Transaction) -> Snapshot:
    """The hosts and projects alone, which is all that an ordinary submission is checked against."""
    return Snapshot(
        hosts=planner_hosts(tx),
        projects={row.name: row.terms for row in tx.query(_PROJECTS)},
        config=tx.settings.planner,
    )


def build_snapshot(tx: Transaction) -> Snapshot:
    jobs = _catch_up(tx)
    return replace(
        outline(tx),
        waiting=_by_id(jobs.waiting),
        active=_by_id(jobs.active),
        holdings=[holding for holdings in _by_id(jobs.holdings) for holding in holdings],
        maintenance=[Maintenance(*row) for row in tx.query(_MAINTENANCE, now=tx.now)],
        uses=[*(Usage(*row) for row in tx.query(_USES)), *delegated.running_uses(tx)],
        elsewhere=delegated.claims(tx),
    )


def _catch_up(tx: Transaction) -> KnownJobs:
    """Read only the jobs that have changed since this process last looked."""
    known = tx.known_jobs
    news = tx.query(_IN_PLAY) if known.change is None else tx.query(_CHANGED, change=known.change)
    changed = {job for job, _ in news}
    stale = changed | known.unsteady
    active, holdings, unsteady = booked.read(tx, stale)
    waiting = queued.read(tx, [job for job, in_queue in news if in_queue])
    jobs = KnownJobs(
        change=tx.last_change,
        active=_without(known.active, stale) | active,
        holdings=_without(known.holdings, stale) | holdings,
        waiting=_without(known.waiting, changed) | waiting,
        unsteady=unsteady,
    )
    if not tx.has_changed_jobs:  # or they may yet be rolled back
        tx.memos.jobs = jobs
    return jobs


def _without(known: Mapping[int, _T], ids: Collection[int]) -> dict[int, _T]:
    rest = dict(known)
    for job in ids:
        rest.pop(job, None)
    return rest


def _by_id(known: Mapping[int, _T]) -> list[_T]:
    """So that no decision depends on when a process came to know of a job."""
    return [known[job] for job in sorted(known)]
