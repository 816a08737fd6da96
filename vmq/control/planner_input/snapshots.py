"""Builds the planner's snapshot from the database. All that is in use is read from the bookings."""

from dataclasses import replace
from itertools import chain

from sqlalchemy import bindparam, select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import booked, delegated, queued, standing, withheld
from vmq.control.planner_input.cache import CachedJobs
from vmq.control.planner_input.supply import planner_hosts
from vmq.scheduling.snapshot import Maintenance, Snapshot, Usage
from vmq.store import tables
from vmq.store.tables import Booking, Job, Project, Vm

_PROJECTS = select(Project.name, Project.terms, Project.own_limits)
_USAGES = select(*tables.Usage.__table__.columns)
_MAINTENANCE = select(
    tables.Maintenance.host, tables.Maintenance.start_at, tables.Maintenance.end_at
).where(tables.Maintenance.end_at > bindparam("now"))
_JOBS = select(Job.id, Job.change, queued.IS_ELIGIBLE.label("is_eligible"))
_WAITING_OR_BOOKED = _JOBS.where(queued.IS_ELIGIBLE).union(
    _JOBS.where(Job.id.in_(select(Vm.job_id).join(Booking))),
    _JOBS.where(Job.change > bindparam("change")),
)
_CHANGED = _JOBS.where(Job.change > bindparam("change"))
_BY_ID = _JOBS.where(Job.id.in_(IDS))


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
        waiting=withheld.left_out_of(tx, jobs.waiting),
        active=jobs.active,
        holdings=jobs.holdings,
        maintenance=maintenance_ahead(tx),
        standing=standing.read(tx),
        uses=[*(Usage(*row) for row in tx.query(_USAGES)), *delegated.uncharged_usage(tx)],
        elsewhere=delegated.by_project(in_zones),
        users_elsewhere=in_zones,
    )


def maintenance_ahead(tx: Transaction) -> list[Maintenance]:
    return [Maintenance(*row) for row in tx.query(_MAINTENANCE, now=tx.now)]


def read_ahead(plane: ControlPlane) -> None:
    """Fill an empty cache without the writers' lock: that takes seconds on a large cluster."""
    if CachedJobs not in plane.cache:
        with plane.read() as tx:
            _read_jobs(tx)


def _read_jobs(tx: Transaction) -> CachedJobs:
    """Read only the jobs that have changed since this process last looked."""
    cached = tx.cached(CachedJobs)
    if cached and tx.follows(cached.epoch, cached.change):
        rows = list(tx.query(_CHANGED, change=cached.change))
        for batch in in_batches(cached.unsettled.difference(row.id for row in rows)):
            rows += tx.query(_BY_ID, **batch)
    else:
        cached, rows = CachedJobs(), list(tx.query(_WAITING_OR_BOOKED, change=tx.last_change))
    stale = cached.unsettled.union(row.id for row in rows)
    active, holdings, time_dependent = booked.read(tx, stale)
    waiting = queued.read(tx, [row.id for row in rows if row.is_eligible])
    jobs = CachedJobs(
        epoch=tx.cluster.epoch,
        change=tx.last_change,
        active=cached.active.updated(stale, active.values()),
        holdings=cached.holdings.updated(stale, chain.from_iterable(holdings.values())),
        waiting=cached.waiting.updated(stale, waiting.values()),
        unsettled=time_dependent.union(row.id for row in rows if row.change > tx.last_change),
    )
    tx.keep_in_cache(jobs)
    return jobs
