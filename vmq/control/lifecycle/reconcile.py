"""Changes a VM's state, and derives from its VMs a job's state, its clock and its events."""

import math

from vmq.control.core.transaction import Transaction
from vmq.model.jobs import JobSpec
from vmq.model.names import vm_name
from vmq.model.states import ALIVE, ENDED, ON_HOST, State, check_change, job_state
from vmq.store.tables import Job, Vm

NOTICES = {State.SUSPENDED: "suspended", State.FAILED: "failed"}


def name_of(vm: Vm) -> str:
    return vm_name(vm.job.name, vm.index, vm.job.spec.count)


def has_booted(vm: Vm) -> bool:
    """Whether it is known to have run on the disks that it has."""
    return vm.has_disks and not vm.may_be_unbuilt


def change(tx: Transaction, vm: Vm, state: State) -> None:
    check_change(vm.state, state)
    vm.state = state
    if vm.job.spec.count > 1:  # otherwise the job's own event says the same
        name = name_of(vm)
        tx.record("vm_state", f"VM {name} is {state}", vm.job, vm=name, host=vm.host)


def shown_state(tx: Transaction, vm: Vm) -> State:
    """The stored state is the last that was known, and holds again when the host is back."""
    if vm.state not in ON_HOST:
        return vm.state
    hosts = {vm.host, vm.operation and vm.operation.host}
    return vm.state if hosts.isdisjoint(tx.silent_hosts) else State.UNKNOWN


def waiting_vms(job: Job) -> list[Vm]:
    """The VMs that need room before the job can run."""
    waiting = (State.QUEUED, State.SCHEDULED, *([State.SUSPENDED] if job.resumes else []))
    return [vm for vm in job.vms if vm.state in waiting]


def ended_with_disks(job: Job) -> list[Vm]:
    """The VMs that the job's grace period for disks is about."""
    return [vm for vm in job.vms if vm.state in ENDED and vm.bookings]


def time_left_s(spec: JobSpec, used_s: float) -> float:
    return math.inf if spec.time_s is None else max(spec.time_s - used_s, 1.0)


def time_used_s(tx: Transaction, job: Job) -> float:
    return job.used_s + (0.0 if job.clock_since is None else max(tx.now - job.clock_since, 0.0))


def touch(tx: Transaction, job: Job) -> None:
    """Let those who watch the job, and those who remember it, know that it has changed."""
    job.revision += 1
    job.changed_at = tx.now
    tx.note_change(job)


def roll_up(tx: Transaction, job: Job) -> None:
    touch(tx, job)
    known = job_state({vm.state for vm in job.vms})
    is_active = any(vm.charged_since is not None for vm in job.vms)
    notice = None
    if known in ALIVE and job.clock_since is None:
        notice = "resumed" if job.state is State.RESUMING else "started"
        _start_clock(tx, job)
    elif not is_active and job.clock_since is not None:
        job.used_s = time_used_s(tx, job)
        job.clock_since = job.expires_at = job.warns_at = None

    was_in_queue = job.in_queue
    job.in_queue = not is_active and known not in ON_HOST and bool(waiting_vms(job))
    if job.in_queue != was_in_queue and not is_active:
        tx.wake_placement()
    if not job.in_queue:
        job.slot = job.estimated_start = None

    state = job_state({shown_state(tx, vm) for vm in job.vms})
    if state is not job.state:
        job.state = state
        job.ended_at = tx.now if state in ENDED else None
        announce(tx, job, notice or NOTICES.get(state))
    elif notice:
        announce(tx, job, notice)


def announce(tx: Transaction, job: Job, notice: str | None = None) -> None:
    message = f"job {job.name} is {job.state}" + (f": {job.reason}" if job.reason else "")
    host = job.vms[0].host if job.spec.count == 1 else None
    tx.record("state", message, job, host=host, state=job.state, notice=notice)


def set_limit(tx: Transaction, job: Job) -> None:
    """Set the timers of a job that is running, from its time limit."""
    if job.clock_since is None or job.spec.time_s is None:
        return
    job.expires_at = job.clock_since + time_left_s(job.spec, job.used_s)
    # A short job is warned halfway, and not as it starts.
    job.warns_at = job.expires_at - min(tx.settings.timing.warn_before_s, job.spec.time_s / 2)


def _start_clock(tx: Transaction, job: Job) -> None:
    # A reservation is booted ahead of its time, which does not count against it.
    job.clock_since = max(tx.now, job.spec.at.timestamp()) if job.spec.at else tx.now
    job.started_at, job.has_run, job.resumes = tx.now, True, False
    job.failed_on = ()
    set_limit(tx, job)
