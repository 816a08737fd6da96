"""Builds the planner's snapshot from the database. All that is in use is read from the bookings."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import bindparam, select

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import booked, delegated, queued, standing
from vmq.control.planner_input.cache import CachedJobs
from vmq.control.planner_input.supply import planner_hosts
from vmq.scheduling.snapshot import Maintenance, Snapshot, Usage
from vmq.store import tables
from vmq.store.tables import Booking, Job, Project, Vm

_T = TypeVar("_T")

_PROJECTS = select(Project.name, Project.terms, Project.own_limits)
_USAGES = select(*tables.Usage.__table__.columns)
_MAINTENANCE = select(
    tables.Maintenance.host, tables.Maintenance.start_at, tables.Maintenance.end_at
).where(tables.Maintenance.end_at > bindparam("now"))
_JOBS = select(Job.id, queued.IS_ELIGIBLE)
_WAITING_OR_BOOKED = _JOBS.where(queued.IS_ELIGIBLE).union(
    _JOBS.where(Job.id.in_(select(Vm.job_id).join(Booking)))
)
_CHANGED = _JOBS.where(Job.change > bindparam("change"))


def build_empty_snapshot(tx: Transaction) -> Snapshot:
    """The hosts and projects alone, which is all that an ordinary submission is checked against."""
    projects = tx.query(_PROJECTS)
    return Snapshot(
        hosts=planner_hosts(tx),
        projects={row.name: row.terms for row in projects},
        own_limits={row.name: row.own_limits for row in projects if row.own_limits},
        config=tx.settings.planner,
    )


def build_snapshot(tx: Transaction) -> Snapshot:
    tx.reconcile_jobs()
    jobs, in_zones = _read_jobs(tx), delegated.claims_by_owner(tx)
    return replace(
        build_empty_snapshot(tx),
        waiting=_by_id(jobs.waiting),
        active=_by_id(jobs.active),
        holdings=[holding for holdings in _by_id(jobs.holdings) for holding in holdings],
        maintenance=maintenance_ahead(tx),
        standing=standing.read(tx),
        uses=[*(Usage(*row) for row in tx.query(_USAGES)), *delegated.uncharged_usage(tx)],
        elsewhere=delegated.by_project(in_zones),
        users_elsewhere=in_zones,
    )


def maintenance_ahead(tx: Transaction) -> list[Maintenance]:
    return [Maintenance(*row) for row in tx.query(_MAINTENANCE, now=tx.now)]


def _read_jobs(tx: Transaction) -> CachedJobs:
    """Read only the jobs that have changed since this process last looked."""
    cached = tx.cached(CachedJobs) or CachedJobs()
    if cached.change is None:
        rows = tx.query(_WAITING_OR_BOOKED)
    else:
        rows = tx.query(_CHANGED, change=cached.change)
    changed = {job for job, _ in rows}
    stale = changed | cached.time_dependent
    active, holdings, time_dependent = booked.read(tx, stale)
    waiting = queued.read(tx, [job for job, is_eligible in rows if is_eligible])
    jobs = CachedJobs(
        change=tx.last_change,
        active=_without(cached.active, stale) | active,
        holdings=_without(cached.holdings, stale) | holdings,
        waiting=_without(cached.waiting, changed) | waiting,
        time_dependent=time_dependent,
    )
    if not tx.has_changed_jobs:  # or they may yet be rolled back
        tx.keep_in_cache(jobs)
    return jobs


def _without(cached: Mapping[int, _T], ids: Collection[int]) -> dict[int, _T]:
    rest = dict(cached)
    for job in ids:
        rest.pop(job, None)
    return rest


def _by_id(jobs: Mapping[int, _T]) -> list[_T]:
    """So that no decision depends on when a process came to know of a job."""
    return [jobs[job] for job in sorted(jobs)]
