"""Takes the planner's snapshot from the database. All that is in use is read from the bookings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from vmq.control import delegated
from vmq.control.lifecycle import time_left_s, waiting_vms
from vmq.control.loading import WITH_ITS_VMS
from vmq.control.placement.demand import DEMAND, demand, planner_config, planner_job
from vmq.control.placement.supply import hardware_needs, planner_hosts
from vmq.control.transaction import Transaction
from vmq.model.operations import OperationKind
from vmq.model.resources import Resources
from vmq.model.states import ALIVE, State
from vmq.scheduling.snapshot import Active, Holding, Maintenance, Phase, Snapshot, Use, Waiting
from vmq.store import tables
from vmq.store.tables import Booking, Job, Operation, Project, Vm

_NO_PROJECT = ""
"""Owns what vmq itself needs on a host, such as memory files, which no quota should pay for."""


def outline(tx: Transaction) -> Snapshot:
    """The hosts and projects alone, which is all that an ordinary submission is checked against."""
    projects = tx.session.execute(select(Project.name, Project.terms))
    return Snapshot(
        hosts=planner_hosts(tx),
        projects={row.name: row.terms for row in projects},
        config=planner_config(tx.settings),
    )


def take(tx: Transaction) -> Snapshot:
    tx.session.flush()
    active, holdings = _booked(tx)
    closures = select(tables.Maintenance).where(tables.Maintenance.end_at > tx.now)
    uses = tx.session.execute(select(*tables.Use.__table__.columns))
    return replace(
        outline(tx),
        waiting=[*_never_placed(tx), *_placed_before(tx)],
        active=active,
        holdings=holdings,
        maintenance=[
            Maintenance(row.host, row.start_at, row.end_at) for row in tx.session.scalars(closures)
        ],
        uses=[*(Use(*row) for row in uses), *delegated.running_uses(tx)],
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


def _never_placed(tx: Transaction) -> Iterator[Waiting]:
    query = select(Job.spec, Job.slot, *DEMAND).where(Job.in_queue, Job.fresh).order_by(Job.id)
    rows: Iterable[Sequence[Any]] = tx.session.connection().execute(query)
    for spec, slot, *columns in rows:
        job = demand(*columns)
        yield Waiting(job=job, count=spec.count, time_s=time_left_s(spec, 0.0), slot=slot)


def _placed_before(tx: Transaction) -> Iterator[Waiting]:
    query = select(Job).where(Job.in_queue, ~Job.fresh).order_by(Job.id).options(*WITH_ITS_VMS)
    for job in tx.session.scalars(query).all():
        if hindrance(job) is None:
            yield as_waiting(job, waiting_vms(job))


def _booked(tx: Transaction) -> tuple[list[Active], list[Holding]]:
    query = (
        select(
            Booking.vm_id, Booking.host, Booking.active, Booking.saved_mib, Vm.host.label("home")
        )
        .add_columns(Vm.state.label("vm_state"), Vm.charged_since, Operation.force_at)
        .add_columns(Operation.kind, Job.state, Job.used_s, Job.expires_at, Job.suspensions)
        .add_columns(Job.spared_until, Job.changed_at, *DEMAND)
        .join(Vm, Vm.id == Booking.vm_id)
        .join(Job, Job.id == Vm.job_id)
        .outerjoin(Operation, Operation.occupies == Vm.id)
    )
    at_home, holdings = defaultdict(list), []
    rows = tx.session.connection().execute(query).all()
    counted = {row.vm_id for row in rows if row.active and _runs_there(row)}
    for row in rows:
        if row.saved_mib:
            holdings.append(Holding(row.host, _NO_PROJECT, Resources(disk_mib=row.saved_mib)))
        if row.active and _runs_there(row):
            at_home[row.id].append(row)
        else:
            size = row.size if row.active else Resources(disk_mib=row.size.disk_mib)
            # A project pays for each VM once, however many hosts have it just now.
            is_only_copy = row.host == row.home and row.vm_id not in counted
            holdings.append(Holding(row.host, row.project if is_only_copy else _NO_PROJECT, size))
    return [_active(tx, rows) for _, rows in sorted(at_home.items())], holdings


def _runs_there(row: Any) -> bool:
    """Of the two active bookings of a migrating VM, the one at its home stands for the job."""
    return bool(row.host == row.home or row.vm_state is not State.MIGRATING)


def _active(tx: Transaction, rows: Sequence[Any]) -> Active:
    job = rows[0]
    states = {row.vm_state for row in rows}
    ends_at = job.expires_at or tx.now + time_left_s(job.spec, job.used_s)
    if job.state is State.UNKNOWN:
        phase, ends_at = Phase.BUSY, math.inf
    elif states <= {State.SUSPENDING, State.SUSPENDED}:
        rates = [tx.host(row.host).save_mib_s or math.inf for row in rows]
        phase, ends_at = Phase.LEAVING, job.changed_at + job.size.memory_mib / min(rates)
    elif states == {State.STOPPING}:
        phase, ends_at = Phase.LEAVING, max(row.force_at or tx.now for row in rows)
    else:
        is_idle = states <= ALIVE and not any(row.kind for row in rows)
        phase = Phase.RUNNING if is_idle and (job.spared_until or 0) <= tx.now else Phase.BUSY
    return Active(
        job=demand(*job[-len(DEMAND) :]),
        hosts=tuple(sorted(row.host for row in rows)),
        since=min(row.charged_since for row in rows),
        ends_at=ends_at,
        phase=phase,
        ran_s=job.used_s,
        suspensions=job.suspensions,
    )
