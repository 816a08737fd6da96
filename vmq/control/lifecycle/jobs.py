"""The changes that concern a job as a whole: joining the queue, waiting, starting and stopping.

A job has two reasons. `stop_reason` says why it is not running, and lasts until it is started or
queued again by its owner. `wait_reason` says what it waits for, and lasts while it waits.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, update

from vmq.control.core import detached
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import job_state, vms
from vmq.model.jobs import JobSpec
from vmq.model.states import State
from vmq.scheduling.decisions import Wait
from vmq.scheduling.snapshot import Slot
from vmq.store.tables import Job, Vm

HELD_REASON = "it is held until `vmq release`"
_START_RETRY_S = 60.0
_REWORD = (
    update(Job)
    .where(Job.id.in_(IDS))
    .values(wait_reason=bindparam("text"), estimated_start=None, revision=Job.revision + 1)
    .values(changed_at=bindparam("now"), change=bindparam("number"))
)


def initialize(job: Job) -> None:
    """Give a new job, which may never be added, its first state."""
    is_scheduled = _has_set_time(job.spec) and job.zone is None
    job.state = State.SCHEDULED if is_scheduled else State.QUEUED
    job.desired_state = State.RUNNING
    for vm in job.vms:
        vm.state = job.state


def add(tx: Transaction, job: Job) -> None:
    """For a new job that is complete. It can only be read afterwards."""
    _note_new(tx, job)
    detached.add_jobs(tx, [job])


def add_tracked(tx: Transaction, job: Job) -> Job:
    """For a new job that other rows are to be linked to. Return the session's row."""
    job = detached.tracked(job)
    tx.session.add(job)
    _note_new(tx, job)
    return job


def _note_new(tx: Transaction, job: Job) -> None:
    job_state.record_state(tx, job)
    tx.effects.new_jobs.add(job.id)
    tx.wake_placement()


def set_size(job: Job, **size: Any) -> None:
    """Change fields of its spec, and with them what its bookings hold. Its slot no longer fits."""
    spec = job.spec = replace(job.spec, **size)
    disk_mib = (spec.disk_mib or 0) + sum(spec.data_disks_mib)
    job.size = replace(job.size, cpus=spec.cpus, memory_mib=spec.memory_mib or 0, disk_mib=disk_mib)
    job.slot = job.estimated_start = None


# Waiting


def hold(tx: Transaction, job: Job, by: str) -> None:
    job.wait_reason = f"it was held by {by}"
    _set_waiting_vms(tx, job, State.HELD)


def release(tx: Transaction, job: Job) -> None:
    job.stop_reason = job.wait_reason = None
    job.awaits_turn = job.array_id is not None
    _set_waiting_vms(tx, job, State.QUEUED)


def reserve(job: Job, slot: Slot) -> None:
    job.slot, job.estimated_start = slot, slot.start


def note_wait(tx: Transaction, job: Job, wait: Wait) -> None:
    """Store what a pass says of a job that it left waiting."""
    job.wait_reason, job.slot = wait.reason.text, wait.slot
    job.estimated_start = wait.slot.start if wait.slot else None
    is_reserved = wait.slot is not None and _has_set_time(job.spec)
    if is_reserved and job.state is State.QUEUED:
        _set_waiting_vms(tx, job, State.SCHEDULED)
    elif not is_reserved and job.state is State.SCHEDULED:
        message = f"job {job.name} has lost its booking: {job.wait_reason}"
        tx.record("warning", message, job, notification="booking_lost")
        _set_waiting_vms(tx, job, State.QUEUED)


def reword_waits(tx: Transaction, waits: Iterable[Wait]) -> None:
    """`note_wait` for jobs that have no slot and get none, without loading them.

    When a job ends, a figure changes in the reasons of a thousand. Nothing is derived from those.
    """
    alike = defaultdict(list)
    for wait in waits:
        alike[wait.reason.text].append(wait.job)
    for text, ids in alike.items():
        values = {"text": text, "now": tx.now, "number": tx.last_change + 1}
        for batch in in_batches(ids):
            tx.session.connection().execute(_REWORD, values | batch)


def set_wait_reason(job: Job, reason: str | None) -> None:
    job.wait_reason = reason


def note_start_error(tx: Transaction, job: Job, error: str) -> None:
    """Close the gate `start_error` for a while, so that other jobs can have the room."""
    reason = f"vmq could not start it, and tries again each minute: {error}"
    if reason != job.wait_reason:
        tx.record("warning", f"job {job.name} waits: {reason}", job)
    job.wait_reason, job.start_retry_at = reason, tx.now + _START_RETRY_S
    job.granted_hosts = job.estimated_start = None


def retry_start(job: Job) -> None:
    """Open the gate `start_error`. The reason stays, so that the same error makes no new event."""
    job.start_retry_at = job.gate = None


def note_placed(job: Job) -> None:
    job.stop_reason = job.wait_reason = job.granted_hosts = None


def set_cold_reason(job: Job, reason: str | None) -> None:
    job.cold_reason = reason


# Stopping


def set_stop_reason(job: Job, reason: str | None) -> None:
    job.stop_reason = reason


def add_to_stop_reason(job: Job, clause: str) -> None:
    """Once, however many of the job's VMs it holds for."""
    if clause not in (job.stop_reason or ""):
        job.stop_reason = "; ".join(filter(None, (job.stop_reason, clause)))


def note_preempted(job: Job, reason: str) -> None:
    """Once suspended, the job waits for room."""
    job.stop_reason, job.desired_state = reason, State.RUNNING
    job.suspensions += 1
    job.idle_suspended = False


def note_end_of_occurrence(job: Job) -> None:
    """Once suspended, the job waits for the next."""
    job.stop_reason = f"it was suspended at the end of reservation {job.reservation}"
    keep_running(job)


def keep_suspended(job: Job, reason: str | None) -> None:
    """Once suspended, the job waits for its owner."""
    job.stop_reason, job.wait_reason, job.desired_state = reason, None, State.SUSPENDED
    job.idle_suspended = False


def keep_running(job: Job) -> None:
    """If it is suspended, the job waits for room."""
    job.desired_state, job.idle_suspended = State.RUNNING, False


# Coming back


def move_to_back(tx: Transaction, job: Job) -> None:
    """For a job that its owner queues again. A time once reserved for it has been spent."""
    job.spec = replace(job.spec, at=None, now=False, deadline=None)
    job.failed_on, job.queued_at = (), tx.now
    job.stop_reason = job.wait_reason = job.started_at = None


def restart(tx: Transaction, job: Job, stopped: Sequence[Vm]) -> None:
    """Queue these VMs to boot again."""
    job.desired_state, job.disk_expires_at = State.RUNNING, None
    for vm in stopped:
        vms.set_state(tx, vm, State.QUEUED)


def _has_set_time(spec: JobSpec) -> bool:
    return bool(spec.at or spec.deadline)


def _set_waiting_vms(tx: Transaction, job: Job, state: State) -> None:
    for vm in job.waiting_vms:
        vms.set_state(tx, vm, state)
