"""The life of an operation's row: open it, give it one order after another, and finish it."""

import logging

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import name_of
from vmq.messaging.orders import NUMBER_BITS, Details
from vmq.messaging.reports import Power
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import State
from vmq.store.tables import Operation, Vm

log = logging.getLogger(__name__)

IN_MEMORY = {Power.RUNNING: State.RUNNING, Power.PAUSED: State.PAUSED}

_NO_DETAILS = Details()
_QUIET = (OperationKind.CLEAN_UP, OperationKind.START, OperationKind.RESUME)
"""Their success needs no event beside that of the change of state."""


def home_of(vm: Vm) -> str:
    assert vm.host is not None, "only a VM that has been placed is given orders"
    return vm.host


def check_is_not_recovering(tx: Transaction) -> None:
    if tx.cluster.recovering:
        raise Refused(
            "the cluster was restored from a backup, and acts on no job until every host has "
            "reported or been fenced; see `vmq host list`"
        )


def open_operation(tx: Transaction, vm: Vm, kind: OperationKind) -> Operation:
    """Make this the VM's one operation. The caller gives it an order before the next query."""
    check_is_not_recovering(tx)
    operation = _new(tx, vm, kind)
    occupy(tx, vm, operation)
    return operation


def occupy(tx: Transaction, vm: Vm, operation: Operation) -> None:
    if vm.operation is not None:
        supersede(tx, vm.operation, operation.kind)
    tx.note_change(vm.job)
    vm.operation = operation


def open_sweep(tx: Transaction, vm: Vm, host: str, action: str) -> None:
    """Leave an order for a fenced host's return, which does not hold the VM up meanwhile."""
    for earlier in sweeps_on(tx, host):
        if earlier.vm_id == vm.id:
            supersede(tx, earlier, OperationKind.SWEEP)
    order(tx, _new(tx, vm, OperationKind.SWEEP), action, host)


def pending_on(tx: Transaction, host: str) -> list[Operation]:
    pending = select(Operation).filter_by(state=OperationState.PENDING, host=host)
    return list(tx.session.scalars(pending.order_by(Operation.id)))


def sweeps_on(tx: Transaction, host: str) -> list[Operation]:
    return [each for each in pending_on(tx, host) if each.kind is OperationKind.SWEEP]


def order(
    tx: Transaction,
    operation: Operation,
    action: str,
    host: str,
    details: Details = _NO_DETAILS,
) -> Operation:
    operation.action, operation.host, operation.details = action, host, details
    operation.failures = 0
    renumber(tx, operation)
    tx.session.add(operation)
    tx.outbox[operation.id] = operation
    return operation


def order_again(tx: Transaction, operation: Operation, error: str) -> None:
    """Repeat a failed order a little later. Under its old number the host would only re-report."""
    if not operation.failures:
        _record(tx, operation, f"will be tried again: {error}")
    operation.failures += 1
    renumber(tx, operation)
    operation.send_at = tx.now + min(2.0**operation.failures, tx.settings.timing.resend_s)


def finish(tx: Transaction, operation: Operation, error: str | None = None) -> None:
    _close(tx, operation, OperationState.FAILED if error else OperationState.SUCCEEDED, error)
    if error or operation.kind not in _QUIET:
        _record(tx, operation, f"failed: {error}" if error else "succeeded")


def supersede(tx: Transaction, operation: Operation, successor: OperationKind) -> None:
    _close(tx, operation, OperationState.SUPERSEDED, f"it gave way to {successor}")


def draw_id(tx: Transaction) -> int:
    tx.cluster.last_operation += 1
    return tx.cluster.last_operation


def renumber(tx: Transaction, operation: Operation) -> None:
    operation.vm.orders += 1
    operation.number = tx.cluster.epoch << NUMBER_BITS | operation.vm.orders
    operation.issued_at = operation.send_at = tx.now
    operation.sends = 0


def _new(tx: Transaction, vm: Vm, kind: OperationKind) -> Operation:
    return Operation(
        id=draw_id(tx),
        vm=vm,
        kind=kind,
        state=OperationState.PENDING,
        created_at=tx.now,
    )


def _close(tx: Transaction, operation: Operation, state: OperationState, error: str | None) -> None:
    operation.state, operation.error, operation.ended_at = state, error, tx.now
    operation.send_at, operation.details = None, _NO_DETAILS
    ids = {"job": operation.vm.job_id, "operation": operation.id, "host": operation.host}
    log.info("operation %s (%s): %s", operation.id, operation.kind, error or state, extra=ids)
    if operation.vm.operation is operation:
        operation.vm.operation = None
        tx.note_change(operation.vm.job)


def _record(tx: Transaction, operation: Operation, how: str) -> None:
    name = name_of(operation.vm)
    message = f"{operation.kind.replace('_', ' ')} of {name} {how}"
    tx.record("operation", message, operation.vm.job, vm=name, host=operation.host)
