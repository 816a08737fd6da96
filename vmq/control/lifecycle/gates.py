"""What keeps a waiting job from the planner.

A gate is a function that returns why it is closed to a job, or None. The gates are asked in the
order of this file, whenever the job changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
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
    return "it is held until `vmq release`" if job.state is State.HELD else None


@gate
def suspension(tx: Transaction, job: Job) -> str | None:
    stays_suspended = job.state is job.desired_state is State.SUSPENDED
    return "it is suspended until `vmq resume`" if stays_suspended else None


@gate
def start_error(tx: Transaction, job: Job) -> str | None:
    return None if job.start_retry_at is None else job.wait_reason


@gate
def operation(tx: Transaction, job: Job) -> str | None:
    for vm in job.waiting_vms:
        if vm.operation and vm.operation.kind is not OperationKind.PREFETCH:
            return f"its {vm.operation.kind} has not finished"
    return None
