"""Takes the planner's snapshot from the database. All that is in use is read from the bookings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import bindparam, select

from vmq.control import delegated
from vmq.control.lifecycle import time_left_s, waiting_vms
from vmq.control.loading import IDS, in_portions, jobs_by_id
from vmq.control.memo import Version
from vmq.control.placement.booked import booked
from vmq.control.placement.demand import DEMAND, VERSION, demand, planner_job
from vmq.control.placement.supply import hardware_needs, planner_hosts
from vmq.control.transaction import Transaction
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.scheduling.snapshot import Maintenance, Snapshot, Use, Waiting
from vmq.store import tables
from vmq.store.tables import Job, Project, Vm

_PROJECTS = select(Project.name, Project.terms)
_USES = select(*tables.Use.__table__.columns)
_MAINTENANCE = select(
    tables.Maintenance.host, tables.Maintenance.start_at, tables.Maintenance.end_at
).where(tables.Maintenance.end_at > bindparam("now"))
_QUEUE = select(*VERSION).where(Job.in_queue)
_NEVER_PLACED = select(Job.spec, Job.slot, *DEMAND).where(Job.id.in_(IDS), Job.fresh)


def outline(tx: Transaction) -> Snapshot:
    """The hosts and projects alone, which is all that an ordinary submission is checked against."""
    return Snapshot(
        hosts=planner_hosts(tx),
        projects={row.name: row.terms for row in tx.query(_PROJECTS)},
        config=tx.settings.planner,
    )


def take(tx: Transaction) -> Snapshot:
    active, holdings = booked(tx)
    queue = sorted(tuple(row) for row in tx.query(_QUEUE))
    return replace(
        outline(tx),
        waiting=[each for each in tx.memos.waiting.values(queue, partial(_read, tx)) if each],
        active=active,
        holdings=holdings,
        maintenance=[Maintenance(*row) for row in tx.query(_MAINTENANCE, now=tx.now)],
        uses=[*(Use(*row) for row in tx.query(_USES)), *delegated.running_uses(tx)],
        elsewhere=delegated.claims(tx),
    )


def as_waiting(job: Job, vms: Sequence[Vm]) -> Waiting:
    needs = job.needs | hardware_needs(vm.hardware for vm in vms)
    return Waiting(
        job=replace(planner_job(job), needs=needs),
        count=len(vms),
        time_s=time_left_s(job.spec, job.used_s),
        ran_s=job.used_s,
        homes=tuple(vm.host for vm in vms if vm.has_disks and vm.host),
        suspended=any(vm.state is State.SUSPENDED for vm in vms),
        suspensions=job.suspensions,
        data_mib=job.size.disk_mib,
        failed_on=job.failed_on,
        slot=job.slot,
    )


def hindrance(job: Job) -> str | None:
    """Why a job in the queue cannot be given to the planner at all, if it cannot."""
    for vm in waiting_vms(job):
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH:
            return f"its {vm.operation.kind} has not finished"
    return None


def _read(tx: Transaction, versions: list[Version]) -> Iterator[tuple[Version, Waiting | None]]:
    unread = {version[0]: version for version in versions}
    for some in in_portions(unread):
        for spec, slot, *columns in tx.query(_NEVER_PLACED, **some):
            job, time_s = demand(*columns), time_left_s(spec, 0.0)
            yield unread.pop(job.id), Waiting(job=job, count=spec.count, time_s=time_s, slot=slot)
    for placed in jobs_by_id(tx.session, unread).values():
        yield (
            unread[placed.id],
            None if hindrance(placed) else as_waiting(placed, waiting_vms(placed)),
        )
