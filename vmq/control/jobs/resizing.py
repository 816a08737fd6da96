"""Changes the size of a job that is not in memory. A disk grows at its VM's next boot."""

from collections import Counter
from dataclasses import replace

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs.submit import check_memory
from vmq.control.lifecycle import jobs
from vmq.control.operations import disk_checks
from vmq.control.operations.checks import check_is_local, check_is_not_recovering, check_ready
from vmq.control.placement import admission
from vmq.control.planner_input import load, queued
from vmq.control.planner_input.supply import support_for
from vmq.model.errors import Refused
from vmq.model.hosts import Feature
from vmq.model.resizing import NewSize
from vmq.model.states import State
from vmq.model.units import format_size
from vmq.scheduling.decisions import Accepted
from vmq.store.tables import Job, Project, Vm

_RESIZABLE = (State.QUEUED, State.HELD, State.SCHEDULED, State.STOPPED)


def resize(tx: Transaction, caller: Caller, job: Job, new: NewSize) -> None:
    vms = _check_state(tx, job)
    more_mib = 0 if new.disk_mib is None else new.disk_mib - (job.spec.disk_mib or 0)
    if more_mib < 0:
        size = format_size(job.spec.disk_mib or 0)
        raise Refused(f"the disk of job {job.name} has {size}, and can only grow", field="disk_mib")
    if more_mib and (built := [vm for vm in job.vms if vm.bookings]):
        _check_disks_can_grow(tx, job, built, more_mib)
        job.needs |= {support_for(Feature.SNAPSHOTS)}
    jobs.set_size(job, **new.given())
    check_memory(spec := job.spec, vms[0].platform)
    admission.reserve(tx, job, _admit(tx, caller, job, vms))
    memory, disk = format_size(job.size.memory_mib), format_size(spec.disk_mib or 0)
    size = f"{spec.cpus} vCPU{'s' * (spec.cpus > 1)}, {memory} of memory and a disk of {disk}"
    tx.record("change", f"job {job.name} now has {size}", job)
    tx.wake_placement()


def _check_state(tx: Transaction, job: Job) -> list[Vm]:
    check_is_local(job, "resize")
    check_is_not_recovering(tx)
    if job.is_array or job.array_id is not None:
        raise Refused(f"cannot resize {job.name}: all tasks of an array have one size")
    if job.state is State.SUSPENDED:
        when = f"during reservation {job.reservation}" if job.reservation else "once it has resumed"
        raise Refused(
            f"cannot resize job {job.name}: its saved memory fits only its present size; shut it "
            f"down {when}"
        )
    if job.state not in _RESIZABLE:
        raise Refused(f"cannot resize job {job.name}: it is {job.state}, not waiting or stopped")
    return check_ready(job, job.vms, _RESIZABLE, "resize")


def _check_disks_can_grow(tx: Transaction, job: Job, built: list[Vm], more_mib: int) -> None:
    """Disks that exist are booked already, so admission does not ask about them."""
    for vm in built:
        disk_checks.check_worker_is_new(tx, vm, "grow the disk of")
    what = f"growing job {job.name}"
    for host, count in Counter(each.host for vm in built for each in vm.bookings).items():
        disk_checks.check_host_has_room(tx, host, more_mib * count, what)
    max_mib = tx.session.get_one(Project, job.project).terms.max_disk_mib
    if max_mib is None:
        return
    left_mib = max(max_mib - load.by_project(tx)[job.project].size.disk_mib, 0)
    if more_mib * len(built) > left_mib:
        raise Refused(
            f"{what} needs {format_size(more_mib * len(built))} of disk; project {job.project} has "
            f"{format_size(left_mib)} left of {format_size(max_mib)}"
        )


def _admit(tx: Transaction, caller: Caller, job: Job, vms: list[Vm]) -> Accepted:
    """A stopped job is asked about as `start` would, which drops a time that it once had."""
    waiting = queued.as_waiting(job, vms)
    if job.in_queue:
        return admission.check(tx, caller, job.name, waiting)
    at_any_time = replace(waiting.job, at=None, immediate=False, deadline=None)
    admission.check(tx, caller, job.name, replace(waiting, job=at_any_time))
    return Accepted()
