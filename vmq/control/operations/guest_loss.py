"""What follows when a guest leaves memory without an order, or its host dies."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, causes, clock, jobs, results, vms
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.messaging.reports import Cause, Power
from vmq.model.hosts import HostState
from vmq.model.results import Result
from vmq.model.states import DOWN, ON_HOST, State
from vmq.store.tables import Job, Vm

CRASH = "crash"
"""The kind of the event."""
_GONE = DOWN | {State.STOPPING}
_GOING_ON = ON_HOST - {State.STOPPING}
_TO_STOP = _GOING_ON | {State.SUSPENDED}


def guest_went_down(
    tx: Transaction, vm: Vm, power: Power, cause: Cause | None = None, *, with_host: bool = False
) -> None:
    job, host = vm.job, vm.home
    vm.has_dirty_disk = power is not Power.OFF
    bookings.free_compute(tx, vm, host)
    if tx.host(host).health is HostState.FENCED:
        _host_died(tx, job, f"its host {host} was fenced")
    elif with_host and power is Power.CRASHED and job.spec.requeue:
        _host_died(tx, job, f"its host {host} went down")
    else:
        if power is Power.OFF:
            jobs.set_stop_reason(job, _power_off_reason(vm))
        else:
            _note_crash(tx, vm, power, cause)
        keep = bool(job.spec.keep)
        end_state = State.DONE if power is Power.OFF else State.FAILED
        keep_disks = keep or power not in (Power.OFF, Power.ABSENT)
        CleanUp(State.STOPPED if keep else end_state, keep_disks).begin(tx, vm)


def _note_crash(tx: Transaction, vm: Vm, power: Power, cause: Cause | None) -> None:
    job = vm.job
    reason = causes.crash_reason(vm, cause)
    if power is Power.ABSENT:
        reason = f"{causes.guest_name(vm)} vanished from its host {vm.host}"
    # The owner hears of a job that fails in any case, and of a job's crashes only of the first.
    goes_on = job.spec.keep or job.spec.count > 1
    is_first = not any(other.has_dirty_disk and other.state in _GONE for other in job.vms)
    notification = "failed" if goes_on and is_first else None
    message = f"job {job.name}: {reason}"
    tx.record(CRASH, message, job, vm=vm.name, host=vm.host, notification=notification)
    jobs.set_stop_reason(job, reason)
    results.note_interruption(job, Result.LOST)


def _power_off_reason(vm: Vm) -> str | None:
    """The last guest to go gives the reason."""
    job = vm.job
    if job.stop_reason is not None:
        return job.stop_reason
    if any(other.state in _GOING_ON and other is not vm for other in job.vms):
        return None
    if failed := [other for other in job.vms if other.state is State.FAILED]:
        return f"{failed[0].name} had failed earlier; see `vmq events`"
    return f"{causes.guest_name(vm)} powered off"


def _host_died(tx: Transaction, job: Job, reason: str) -> None:
    """The job stops on its other hosts too."""
    spec = job.spec
    target_state = State.QUEUED if spec.requeue else State.STOPPED if spec.keep else State.FAILED
    keep_disks = bool(spec.keep) or not spec.requeue
    jobs.set_stop_reason(job, reason)
    if spec.requeue:
        clock.reset(job)
    else:
        results.note_interruption(job, Result.LOST)
    if target_state is not State.FAILED:
        message = f"job {job.name} will be {target_state}: {reason}"
        tx.record("lost", message, job, notification="failed")
    for vm in job.vms:
        if vm.state not in _TO_STOP:
            continue
        # One that was starting may have run unseen, and so have a disk worth keeping.
        if spec.keep and not vm.has_disks:
            vm.has_disks = vm.may_be_unbuilt = True
        if vm.operation and vm.state is State.MIGRATING and keep_disks:
            # Only the end of the migration tells which host has the disk to keep.
            vms.plan_stop(vm, target_state)
        else:
            stop = Shutdown if vm.is_active else CleanUp
            stop(target_state, keep_disks).begin(tx, vm)
