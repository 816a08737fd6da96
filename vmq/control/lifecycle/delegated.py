"""The state of a job that was handed to a zone: it is copied from the zone, and not derived."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, job_state, results, vms
from vmq.model.results import Result
from vmq.model.states import DOWN, ENDED, ON_HOST, State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Job

IN_USE = ON_HOST | {State.UNKNOWN}


def copy_state(tx: Transaction, job: Job, remote: JobView) -> None:
    tx.changed_jobs.add(job)  # its view also shows parts of `remote`, such as addresses
    _meter(tx, job, remote)
    for vm, theirs in zip(job.vms, remote.vms, strict=True):
        if theirs.state is not State.UNKNOWN:
            vms.force_state(vm, theirs.state)
        vm.exit_status = theirs.exit_status
    started_at = remote.started_at.timestamp() if remote.started_at else None
    notification = None
    if started_at not in (None, job.started_at) and remote.state in ON_HOST:
        notification = "resumed" if job.used_s else "started"
    first_started_at = remote.first_started_at and remote.first_started_at.timestamp()
    job.started_at = started_at
    job.first_started_at = job.first_started_at or first_started_at or started_at
    job.estimated_start = remote.estimated_start.timestamp() if remote.estimated_start else None

    def renamed(reason: str | None) -> str | None:
        return reason and reason.replace(remote.name, job.name)

    if renamed(remote.pause_reason) != job.pause_reason:
        job.pause_reason = renamed(remote.pause_reason)
        is_running = remote.state is State.RUNNING
        notification = "paused" if job.pause_reason else "unpaused" if is_running else None
    elif remote.state is job.state:
        notification = None
    # `reason` is the one field that a zone of any version fills in.
    if remote.pause_reason:
        job.stop_reason, job.wait_reason = renamed(remote.stop_reason), None
    elif remote.in_queue or remote.state in (State.HELD, State.UNKNOWN):
        is_waiting = remote.reason != remote.stop_reason
        job.stop_reason = renamed(remote.stop_reason)
        job.wait_reason = renamed(remote.reason) if is_waiting else None
    else:
        job.stop_reason, job.wait_reason = renamed(remote.reason), None
    job_state.enter(tx, job, remote.state, notification)
    results.set_result(tx, job, remote.result if remote.attempt else _inferred_result(job))


def mark_unknown(tx: Transaction, job: Job, reason: str) -> None:
    if job.state not in ENDED:
        job.wait_reason = reason
        job_state.enter(tx, job, State.UNKNOWN)


def end(tx: Transaction, job: Job, state: State, reason: str) -> None:
    """End the job here, without confirmation from its zone."""
    for vm in job.vms:
        bookings.stop_charging(tx, vm)
        vms.force_state(vm, state)
    job.stop_reason = reason
    job.clock_since = job.wait_reason = job.pause_reason = None
    job_state.enter(tx, job, state)
    results.set_result(tx, job, results.of_its_end(job))


def _inferred_result(job: Job) -> Result | None:
    """For a zone whose version has no results."""
    if job.state not in DOWN:
        return None
    if job.exit_status is None and (job.stop_reason or "").startswith("its time limit"):
        return Result.TIMED_OUT
    return results.of_its_end(job) or Result.LOST


def _meter(tx: Transaction, job: Job, remote: JobView) -> None:
    """Charge by the zone's count of time, which misses no run that fell between two polls."""
    if remote.time_used_s < job.used_s:  # `start` has set the count back
        job.used_s = 0.0
    began = tx.now - (remote.time_used_s - job.used_s)
    is_in_use = remote.state in IN_USE
    for vm, theirs in zip(job.vms, remote.vms, strict=True):
        if is_in_use and theirs.state not in DOWN:
            vm.charged_since = began
        elif vm.charged_since is not None or vm.state not in DOWN:
            vm.charged_since = None
            if began < tx.now:
                bookings.charge(tx, vm, began)
    job.clock_since = began if is_in_use and remote.started_at else None
    if not is_in_use:
        job.used_s = remote.time_used_s
