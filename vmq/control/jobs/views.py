"""Shows jobs and operations."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import listing
from vmq.control.lifecycle import causes, dependencies, tasks
from vmq.control.lifecycle.vms import shown_state
from vmq.control.placement import forecasts
from vmq.model.data import DataKind, parse_request
from vmq.model.errors import NotFound
from vmq.model.jobs import JobSpec, Quota
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, ENDED, State
from vmq.model.task_table import PENDING
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.jobs import DependencyView, JobView, OperationView, Ticket, VmView
from vmq.model.views.summaries import JobStatus, VmStatus
from vmq.store.tables import Array, Delegation, Dependency, Job, Operation, Vm


def job_view(tx: Transaction, job: Job) -> JobView:
    tx.reconcile_jobs()
    return stored_view(tx, tasks.refreshed(tx, job))


def stored_view(tx: Transaction, job: Job) -> JobView:
    """Of a job that has just been read, and not changed."""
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
        estimate_is_rough=_has_rough_estimate(job),
        in_queue=job.in_queue or job.state is State.QUEUED,
        image=spec.image,
        devices=spec.devices,
        platform=job.vms[0].platform if job.vms else job.platform,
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
        result=job.result,
        exit_status=job.exit_status,
        first_started_at=optional_time(job.first_started_at),
        attempt=len(job.earlier_attempts or ()) + 1,
        retries=spec.retries,
        earlier_attempts=job.earlier_attempts or (),
        retry_until=optional_time(job.retry_until),
        awaits=tuple(_dependency_view(tx, each) for each in dependencies.of(tx, job)),
        waits_for_dependency=job.gate == "dependency",
        tasks=_task_counts(tx.array(job.id)) if job.is_array else None,
        indices=spec.array,
        throttle=spec.throttle,
        array=job.array_id,
        index=job.array_index,
        entry=job.array_entry,
        datasets=_with_paths(DataKind.DATASET, spec.datasets),
        inputs=_with_paths(DataKind.INPUT, spec.inputs),
        caches=_with_paths(DataKind.CACHE, spec.caches),
        reservation=job.reservation,
        suspend_idle_s=spec.suspend_idle_s,
        idle_suspension=optional_time(job.idle_suspend_at),
        wakes_on_use=bool(job.idle_suspended),
        warm=job.template_digest is not None and job.cold_reason is None,
        cold_reason=job.cold_reason,
    )
    return view if job.zone is None else _with_zone_details(tx, job, view)


def current_view(tx: Transaction, job: Job) -> JobView:
    """With the reason and the estimate that the planner gives now, and not at its last pass."""
    view = job_view(tx, job)
    return (
        _with_forecast(forecasts.forecast(tx), [view])[0] if forecasts.concerns(tx, job) else view
    )


def recent_view(tx: Transaction, job: Job) -> JobView:
    """Like `current_view`, for a page that asks again and again."""
    view = job_view(tx, job)
    if not forecasts.concerns(tx, job):
        return view
    return _with_forecast(forecasts.recent_forecast(tx), [view])[0]


def job_views(tx: Transaction, jobs: Iterable[Job]) -> list[JobView]:
    """Like `current_view` where that is cheap, for the jobs that a pass has left waiting."""
    return _with_quick_forecast(tx, [job_view(tx, job) for job in jobs])


def listed_views(tx: Transaction, jobs: Iterator[Job]) -> Iterator[JobView]:
    """Like `job_views`, for those that `listing` gives, however many they are."""
    while views := [stored_view(tx, job) for job in islice(jobs, listing.BATCH)]:
        yield from _with_quick_forecast(tx, views)


def _with_quick_forecast(tx: Transaction, views: list[JobView]) -> list[JobView]:
    is_needed = any(view.in_queue and view.wait_reason and not view.zone for view in views)
    forecast = forecasts.quick_forecast(tx) if is_needed else None
    return _with_forecast(forecast, views) if forecast else views


def _with_paths(kind: DataKind, texts: tuple[str, ...]) -> tuple[str, ...]:
    return texts and tuple(str(parse_request(kind, text)) for text in texts)


def _with_forecast(forecast: forecasts.Forecast, views: list[JobView]) -> list[JobView]:
    def updated(view: JobView) -> JobView:
        job = forecast.next_tasks.get(view.id, view.id)
        if reason := forecast.reasons.get(job):
            view = replace(view, reason=reason, wait_reason=reason)
        estimate = forecast.estimate_of(job)
        return replace(
            view,
            estimated_start=optional_time(estimate.start),
            estimate_is_rough=estimate.is_rough,
            estimated_suspension=optional_time(estimate.suspension),
        )

    return [view if view.zone else updated(view) for view in views]


def ticket(tx: Transaction, caller: Caller, job: Job, operations: Iterable[Operation]) -> Ticket:
    return Ticket(job_view(tx, job), tuple(operation_view(each, caller) for each in operations))


def simple_status(job: Job) -> JobStatus:
    """Of a job that has nothing on any host, and is neither an array nor in a zone."""
    return JobStatus(
        id=job.id,
        name=job.name,
        state=job.state,
        vms=tuple([VmStatus(vm.host, vm.state) for vm in job.vms]),
        reason=job.reason,
        estimated_start=optional_time(job.estimated_start),
        estimate_is_rough=_has_rough_estimate(job),
    )


def changes_with(job: Job) -> tuple[int, ...]:
    """The jobs whose changes can change its view. A task at rest is changed through its array."""
    return (job.id,) if job.array_id is None or job.state in ALIVE else (job.id, job.array_id)


def find_operation(tx: Transaction, caller: Caller, number: int) -> Operation:
    operation = tx.session.get(Operation, number)
    if operation is None or not caller.sees_job(operation.vm.job):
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


def _task_counts(array: Array) -> dict[str, int]:
    counts = Counter(array.tasks.counts)
    counts[State.HELD if array.is_held else State.QUEUED] += counts.pop(PENDING, 0)
    return {str(status): count for status, count in counts.items() if count}


def _dependency_view(tx: Transaction, dependency: Dependency) -> DependencyView:
    awaited, position = dependency.awaited_id, dependency.position
    return DependencyView(
        job=awaited if position is None else tx.array(awaited).task_id(position),
        name=dependency.awaited_name,
        condition=dependency.condition,
        result=dependency.result,
        is_met=dependency.is_met,
    )


def _has_rough_estimate(job: Job) -> bool:
    return job.estimated_start is not None and not _starts_as_booked(job.spec)


def _starts_as_booked(spec: JobSpec) -> bool:
    """Any other job starts earlier than its booking if there is room."""
    return (
        spec.now
        or spec.reservation is not None
        or spec.quota is Quota.PRIVATE
        or (spec.at is not None and spec.deadline is None)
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
        warm=bool(remote and remote.warm),
        cold_reason=remote.cold_reason if remote else None,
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
