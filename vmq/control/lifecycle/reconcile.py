"""Derives a job's state, clock, gate and result. It runs for every job that has changed."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import (
    arrays,
    attempts,
    bookings,
    causes,
    clock,
    idle,
    job_state,
    results,
    secrets,
    tasks,
    templates,
)
from vmq.control.lifecycle.gates import closed_gate
from vmq.control.lifecycle.vms import shown_state
from vmq.model import states
from vmq.model.states import ALIVE, WAITING, State
from vmq.store.tables import Job

_IN_MEMORY = ALIVE | {State.SUSPENDING, State.RESUMING, State.MIGRATING}


def reconcile_job(tx: Transaction, job: Job) -> None:
    if job.is_array:
        arrays.follow_tasks(tx, job)
        job.gate = closed.name if (closed := closed_gate(tx, job)) else None
    elif job.zone is None:  # otherwise the zone decides, and `delegated` copies what it says
        old_result = job.result
        _follow_vms(tx, job)
        _update_result(tx, job)
        if job.array_id is not None:
            tasks.note_status(tx, job, old_result)
    secrets.drop_if_unneeded(tx, job)


def _update_result(tx: Transaction, job: Job) -> None:
    result = results.derive(tx, job)
    if result and attempts.is_retried(job, result):
        attempts.retry_by_itself(tx, job, result)
        _follow_vms(tx, job)
    else:
        results.set_result(tx, job, result)


def _follow_vms(tx: Transaction, job: Job) -> None:
    was_in_queue = job.in_queue
    known = {vm.state for vm in job.vms}
    if State.SUSPENDED in known and known.isdisjoint(_IN_MEMORY):
        _free_saved_vms(tx, job)
    started = _update_clock(tx, job, known)
    paused = _update_pause(tx, job, known)
    if job.disk_expires_at is not None and not job.ended_vms_with_disks:
        job.disk_expires_at = None

    state = states.job_state({shown_state(tx, vm) for vm in job.vms})
    # Maui may grant a resume, and so make a job wait, while it is still being suspended.
    if state not in WAITING and state is not State.SUSPENDING:
        job.wait_reason = templates.build_reason(job) if job.template_digest else None
    job_state.enter(tx, job, state, started or paused)
    if started and paused:
        job_state.record_state(tx, job, paused)
    if job.spec.suspend_idle_s is not None:
        idle.follow_state(tx, job, known)
    if state is State.QUEUED and job.array_id is not None and tx.array(job.array_id).is_held:
        job.awaits_turn = True
    _update_gate(tx, job, was_in_queue)


def _free_saved_vms(tx: Transaction, job: Job) -> None:
    """A saved VM keeps its CPUs and memory for as long as another VM of its job has a guest."""
    for vm in job.vms:
        if vm.state is State.SUSPENDED:
            bookings.free_compute(tx, vm, vm.host)


def _update_clock(tx: Transaction, job: Job, known: set[State]) -> str | None:
    """Return the notification for the owner, if the job has just begun to run."""
    if job.clock_since is None and job.pause_reason is None and states.job_state(known) in ALIVE:
        clock.start(tx, job)
        job.failed_on = ()
        # VMs that could not be resumed with the others wait for the owner.
        job.desired_state = State.SUSPENDED if State.SUSPENDED in known else State.RUNNING
        return "resumed" if job.state is State.RESUMING else "started"
    if job.clock_since is not None and not any(vm.is_active for vm in job.vms):
        clock.stop(tx, job)
    return None


def _update_pause(tx: Transaction, job: Job, known: set[State]) -> str | None:
    """Stop the clock while a host keeps a guest paused. Return the notification for the owner."""
    if job.clock_since is None and job.pause_reason is None:
        return None
    reason = causes.pause_reason(job)
    if reason == job.pause_reason:
        return None
    job.pause_reason = reason
    if reason:
        clock.stop(tx, job)
        return "paused"
    if any(vm.is_active for vm in job.vms):
        clock.resume(tx, job)
    return "unpaused" if states.job_state(known) is State.RUNNING else None


def _update_gate(tx: Transaction, job: Job, was_in_queue: bool) -> None:
    closed = closed_gate(tx, job)
    has_opened = job.gate is not None and closed is None
    job.gate = closed.name if closed else None
    in_queue = job.in_queue
    if not in_queue:
        job.slot = job.estimated_start = job.start_retry_at = None
        if closed and (
            closed.name == "reservation" or (job.awaits_turn and job.state is State.QUEUED)
        ):
            job.wait_reason = closed.reason
    elif closed or has_opened:
        job.wait_reason = closed.reason if closed else None
    needs_pass = in_queue != was_in_queue or (in_queue and has_opened)
    if needs_pass and not any(vm.is_active for vm in job.vms):
        tx.wake_placement()
