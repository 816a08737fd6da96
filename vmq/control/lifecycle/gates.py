"""What keeps a waiting job from the planner.

A gate is a function that returns why it is closed to a job, or None. The gates are asked in the
order of this file, whenever the job changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import arrays, attachments, dependencies, jobs, members, tasks, templates
from vmq.model.operations import OperationKind
from vmq.model.states import WAITING, State
from vmq.store.tables import Job

_Gate = Callable[[Transaction, Job], str | None]
_GATES: list[_Gate] = []


@dataclass(frozen=True)
class ClosedGate:
    name: str
    reason: str


def closed_gate(tx: Transaction, job: Job) -> ClosedGate | None:
    if job.state in WAITING and job.zone is None:
        for each in _GATES:
            if reason := each(tx, job):
                return ClosedGate(each.__name__, reason)
    return None


def gate(function: _Gate) -> _Gate:
    """The function's name is stored as `Job.gate`."""
    _GATES.append(function)
    return function


@gate
def hold(tx: Transaction, job: Job) -> str | None:
    return jobs.HELD_REASON if job.state is State.HELD else None


@gate
def suspension(tx: Transaction, job: Job) -> str | None:
    stays_suspended = job.state is job.desired_state is State.SUSPENDED
    if stays_suspended and job.idle_suspended:
        return "it is suspended until someone connects to it, or `vmq wake`"
    return "it is suspended until `vmq resume`" if stays_suspended else None


@gate
def reservation(tx: Transaction, job: Job) -> str | None:
    return members.lost_reason(tx, job)


@gate
def dependency(tx: Transaction, job: Job) -> str | None:
    if not job.has_dependencies or any(vm.has_disks for vm in job.vms):
        return None
    if job.is_array and arrays.only_awaits_counterparts(tx, tx.array(job.id)):
        return job.wait_reason
    return dependencies.wait_reason(dependencies.of(tx, job))


@gate
def inputs(tx: Transaction, job: Job) -> str | None:
    """The API packs those of the jobs behind this gate."""
    is_due = job.attachments and not job.awaits_turn and not any(vm.has_disks for vm in job.vms)
    return attachments.input_reason(job) if is_due else None


@gate
def array(tx: Transaction, job: Job) -> str | None:
    """The planner sees an array's tasks, and never the array."""
    return (job.wait_reason or "its tasks wait for room") if job.is_array else None


@gate
def turn(tx: Transaction, job: Job) -> str | None:
    is_pending = job.awaits_turn and job.state is State.QUEUED
    return tasks.turn_reason(tx, job) if is_pending else None


@gate
def cache(tx: Transaction, job: Job) -> str | None:
    is_due = job.attachments and job.slot is None and not any(vm.has_disks for vm in job.vms)
    return attachments.cache_reason(tx, job) if is_due else None


@gate
def template(tx: Transaction, job: Job) -> str | None:
    return templates.wait_reason(tx, job)


@gate
def start_error(tx: Transaction, job: Job) -> str | None:
    return None if job.start_retry_at is None else job.wait_reason


@gate
def operation(tx: Transaction, job: Job) -> str | None:
    for vm in job.waiting_vms:
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH:
            return f"its {vm.operation.kind} has not finished"
    return None
