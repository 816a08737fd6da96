"""Shows jobs, operations and events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import bindparam, select
from sqlalchemy.orm import selectinload, undefer

from vmq.control.core.access import Caller
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import causes
from vmq.control.lifecycle.vms import shown_state
from vmq.control.placement import forecasts
from vmq.model.errors import NotFound
from vmq.model.jobs import JobSpec, Quota
from vmq.model.operations import OperationKind
from vmq.model.states import ENDED, State
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.jobs import EventView, JobView, OperationView, VmStats, VmView
from vmq.store.tables import Booking, Delegation, Event, HostHeartbeat, Job, Operation, Vm

_REVISION = select(Job.revision).where(Job.id == bindparam("id"))
_ENDED_AT = select(Operation.ended_at).where(Operation.id == bindparam("id"))


@dataclass(frozen=True, kw_only=True)
class JobFilter:
    ended: bool = False
    project: str | None = None
    user: str | None = None
    state: State | None = None
    host: str | None = None


def job_view(tx: Transaction, job: Job) -> JobView:
    tx.reconcile_jobs()
    spec = job.spec
    view = JobView(
        id=job.id,
        name=job.name,
        state=job.state,
        project=job.project,
        user=job.user,
        reason="its host is silent" if job.state is State.UNKNOWN else job.reason,
        pause_reason=job.pause_reason,
        hint=causes.boot_hint(job),
        stop_reason=job.stop_reason,
        wait_reason=job.wait_reason,
        estimated_start=optional_time(job.estimated_start),
        estimate_is_rough=job.estimated_start is not None and not _starts_as_booked(spec),
        in_queue=job.in_queue,
        image=spec.image,
        devices=spec.devices,
        platform=job.vms[0].platform,
        count=spec.count,
        cpus=job.size.cpus,
        memory_mib=job.size.memory_mib,
        disk_mib=job.size.disk_mib,
        quota=spec.quota,
        keep=bool(spec.keep),
        priority=spec.priority,
        time_s=spec.time_s,
        time_used_s=job.time_used_s(tx.now),
        submitted_at=to_datetime(job.submitted_at),
        started_at=optional_time(job.started_at),
        ended_at=optional_time(job.ended_at),
        disk_expires_at=optional_time(job.disk_expires_at),
        revision=job.revision,
        command=spec.command.argv if spec.command else (),
        results=spec.command.results if spec.command else (),
        vms=tuple(_vm_view(tx, vm) for vm in job.vms),
    )
    return view if job.zone is None else _with_zone_details(tx, job, view)


def current_view(tx: Transaction, job: Job) -> JobView:
    """With the reason and the estimate that the planner gives now, and not at its last pass."""
    view = job_view(tx, job)
    return (
        _with_forecast(forecasts.forecast(tx), [view])[0] if forecasts.concerns(tx, job) else view
    )


def job_views(tx: Transaction, jobs: Iterable[Job]) -> list[JobView]:
    """Like `current_view` where that is cheap, for the jobs that a pass has left waiting."""
    views = [job_view(tx, job) for job in jobs]
    is_needed = any(view.in_queue and view.wait_reason and not view.zone for view in views)
    forecast = forecasts.quick_forecast(tx) if is_needed else None
    return _with_forecast(forecast, views) if forecast else views


def _with_forecast(forecast: forecasts.Forecast, views: list[JobView]) -> list[JobView]:
    reasons = {each.job: each.reason for each in forecast.queue}

    def updated(view: JobView) -> JobView:
        if reason := reasons.get(view.id):
            view = replace(view, reason=reason, wait_reason=reason)
        estimate = forecast.estimate_of(view.id)
        return replace(
            view,
            estimated_start=optional_time(estimate.start),
            estimate_is_rough=estimate.is_rough,
            estimated_suspension=optional_time(estimate.suspension),
        )

    return [view if view.zone else updated(view) for view in views]


def list_jobs(
    tx: Transaction, caller: Caller, which: JobFilter, after: int = 0, limit: int | None = None
) -> list[JobView]:
    query = select(Job).where(caller.sees_rows(Job.project))
    # Adding 0 keeps the planner of the database from walking every job in order of id.
    order = Job.id if which.ended and not which.state else Job.id + 0
    if which.state:
        query = query.where(Job.state == which.state)
    elif not which.ended:
        query = query.where(NOT_ENDED)
    if which.project:
        query = query.where(Job.project == which.project)
    if which.user:
        query = query.where(Job.user == which.user)
    if which.host:
        query = query.where(Job.vms.any(Vm.host == which.host))
    query = query.where(order > after).order_by(order).limit(limit)
    with_vms = selectinload(Job.vms).joinedload(Vm.operation)
    return job_views(tx, tx.session.scalars(query.options(with_vms)))


def revision_of(tx: Transaction, job: int) -> int | None:
    return tx.session.connection().scalar(_REVISION, {"id": job})


def has_ended(tx: Transaction, operation: int) -> bool:
    return tx.session.connection().scalar(_ENDED_AT, {"id": operation}) is not None


def find_operation(tx: Transaction, caller: Caller, number: int) -> Operation:
    operation = tx.session.get(Operation, number)
    if operation is None or not caller.sees(operation.vm.job.project):
        raise NotFound(f"there is no operation {number}")
    return operation


def operation_view(operation: Operation, caller: Caller) -> OperationView:
    is_secret = operation.kind is OperationKind.MONITOR and not caller.admin
    return OperationView(
        id=operation.id,
        kind=operation.kind,
        state=operation.state,
        job=operation.vm.job_id,
        vm=operation.vm.name,
        host=operation.source or operation.host,
        target=operation.target,
        step=operation.action,
        progress=operation.progress,
        error=operation.error,
        result=None if is_secret else operation.result,
    )


def list_events(
    tx: Transaction, caller: Caller, job: Job | None, after: int | None, limit: int
) -> list[EventView]:
    query = select(Event, Job.name).outerjoin(Job, Job.id == Event.job_id)
    query = query.where(Event.job_id == job.id if job else caller.sees_rows(Job.project))
    if after is None:
        rows = tx.session.execute(query.order_by(Event.id.desc()).limit(limit)).all()[::-1]
    else:
        rows = tx.session.execute(
            query.where(Event.id > after).order_by(Event.id).limit(limit)
        ).all()
    return [
        EventView(
            id=event.id,
            at=to_datetime(event.at),
            kind=event.kind,
            job=event.job_id,
            job_name=name,
            vm=event.vm,
            host=event.host,
            user=event.user,
            state=event.state,
            message=event.message,
        )
        for event, name in rows
    ]


def list_stats(tx: Transaction, caller: Caller, job: Job | None) -> list[VmStats]:
    """The latest sample of each guest in memory, from the host that it is known to be on."""
    query = select(Vm).join(Booking).join(Vm.job).where(Booking.active, Booking.host == Vm.host)
    query = query.where(Job.id == job.id if job else caller.sees_rows(Job.project))
    vms = tx.session.scalars(query.options(selectinload(Vm.job)).order_by(Job.id, Vm.index)).all()
    heartbeats = select(HostHeartbeat).where(HostHeartbeat.host.in_({vm.host for vm in vms}))
    samples = {
        (heartbeat.host, sample.vm): (heartbeat, sample)
        for heartbeat in tx.session.scalars(heartbeats.options(undefer(HostHeartbeat.samples)))
        for sample in heartbeat.samples
    }
    stats = []
    for vm in vms:
        if found := samples.get((vm.host or "", vm.id)):
            heartbeat, sample = found
            place = {"job": vm.job_id, "project": vm.job.project, "host": heartbeat.host}
            figures: dict[str, Any] = asdict(sample) | place | {"vm": vm.name}
            stats.append(VmStats(at=to_datetime(heartbeat.seen_at or tx.now), **figures))
    return stats


def _starts_as_booked(spec: JobSpec) -> bool:
    """Any other job starts earlier than its booking if there is room."""
    return (
        spec.now or spec.quota is Quota.PRIVATE or (spec.at is not None and spec.deadline is None)
    )


def _with_zone_details(tx: Transaction, job: Job, view: JobView) -> JobView:
    """Fill in what only the zone knows of a delegated job, as the zone last showed it."""
    remote = tx.session.get_one(Delegation, job.id).remote
    vms = view.vms
    if remote is not None:
        vms = tuple(_in_zone(job, own, theirs) for own, theirs in zip(vms, remote.vms, strict=True))
    if job.state is State.UNKNOWN:
        vms = tuple(vm if vm.state in ENDED else replace(vm, state=State.UNKNOWN) for vm in vms)
    return replace(
        view,
        zone=job.zone,
        reason=job.reason,
        in_queue=job.state not in ENDED and (remote is None or remote.in_queue),
        estimate_is_rough=bool(remote and remote.estimate_is_rough),
        disk_expires_at=remote.disk_expires_at if remote else None,
        hint=remote.hint if remote else None,
        platform=remote.platform if remote else None,
        vms=vms,
    )


def _in_zone(job: Job, own: VmView, theirs: VmView) -> VmView:
    host = theirs.host and f"{job.zone}/{theirs.host}"
    return replace(theirs, id=own.id, name=own.name, state=own.state, host=host)


def _vm_view(tx: Transaction, vm: Vm) -> VmView:
    return VmView(
        id=vm.id,
        name=vm.name,
        state=shown_state(tx, vm),
        host=vm.host,
        addresses=vm.addresses,
        macs=tuple(interface.mac for interface in vm.interfaces),
        cpu_model=vm.hardware.cpu_model if vm.hardware else None,
        has_host_cpu=bool(vm.hardware and vm.hardware.cpu and vm.hardware.cpu.identity),
        machine=vm.hardware.machine if vm.hardware else None,
        network_kinds=tuple(interface.kind for interface in vm.interfaces),
        exit_status=vm.exit_status,
        pci_functions=vm.pci_functions or (),
        disk_warning=causes.dirty_disk_warning(vm),
    )
