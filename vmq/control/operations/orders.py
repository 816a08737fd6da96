"""The life of an operation's row: open it, give it one order after another, and finish it."""

import logging

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.operations.checks import check_is_not_recovering
from vmq.control.operations.registry import HANDLERS, Handler
from vmq.messaging.orders import NUMBER_BITS, Details
from vmq.messaging.reports import Power
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import State
from vmq.store.tables import Operation, Vm

log = logging.getLogger(__name__)

IN_MEMORY = {Power.RUNNING: State.RUNNING, Power.PAUSED: State.PAUSED}
NO_DETAILS = Details()


def open_operation(
    tx: Transaction,
    vm: Vm,
    handler: Handler,
    action: str,
    host: str,
    details: Details = NO_DETAILS,
) -> Operation:
    """Make this the VM's one operation, with its first order."""
    check_is_not_recovering(tx)
    operation = new_operation(tx, vm, handler)
    give_order(tx, operation, action, host, details)
    occupy(tx, vm, operation)
    return operation


def new_operation(tx: Transaction, vm: Vm, handler: Handler) -> Operation:
    tx.cluster.last_operation += 1
    operation = vm.new_row(
        Operation,
        id=tx.cluster.last_operation,
        vm=vm,
        kind=handler.kind,
        state=OperationState.PENDING,
        created_at=tx.now,
    )
    handler.store(operation)
    return operation


def occupy(tx: Transaction, vm: Vm, operation: Operation) -> None:
    if vm.operation is not None:
        supersede(tx, vm.operation, operation.kind)
    vm.operation, operation.occupies = operation, vm.id


def give_order(
    tx: Transaction, operation: Operation, action: str, host: str, details: Details = NO_DETAILS
) -> None:
    operation.action, operation.host, operation.details = action, host, details
    operation.failures = 0
    _renumber(tx, operation)
    tx.outbox[operation.id] = operation


def repeat_order(tx: Transaction, operation: Operation, error: str) -> None:
    """Repeat a failed order a little later. Under its old number the host would only re-report."""
    if not operation.failures:
        _record(tx, operation, f"will be tried again: {error}")
    operation.failures += 1
    _renumber(tx, operation)
    operation.send_at = tx.now + min(2.0**operation.failures, tx.settings.timing.resend_s)


def finish(tx: Transaction, operation: Operation, error: str | None = None) -> None:
    _close(tx, operation, OperationState.FAILED if error else OperationState.SUCCEEDED, error)
    if error or HANDLERS[operation.kind].records_success:
        _record(tx, operation, f"failed: {error}" if error else "succeeded")


def supersede(tx: Transaction, operation: Operation, successor: OperationKind) -> None:
    _close(tx, operation, OperationState.SUPERSEDED, f"it gave way to {successor}")


def pending_on(tx: Transaction, host: str) -> list[Operation]:
    pending = select(Operation).filter_by(state=OperationState.PENDING, host=host)
    return list(tx.session.scalars(pending.order_by(Operation.id)))


def _renumber(tx: Transaction, operation: Operation) -> None:
    vm = operation.vm
    vm.order_count += 1
    operation.number = tx.cluster.epoch << NUMBER_BITS | vm.order_count
    operation.issued_at = operation.send_at = tx.now
    operation.sends = 0


def _close(tx: Transaction, operation: Operation, state: OperationState, error: str | None) -> None:
    """The payload and the details go, since they may hold a password."""
    operation.state, operation.error, operation.ended_at = state, error, tx.now
    operation.payload, operation.send_at, operation.details = None, None, NO_DETAILS
    ids = {"job": operation.vm.job_id, "operation": operation.id, "host": operation.host}
    log.info("operation %s (%s): %s", operation.id, operation.kind, error or state, extra=ids)
    if operation.vm.operation is operation:
        operation.vm.operation = operation.occupies = None


def _record(tx: Transaction, operation: Operation, how: str) -> None:
    vm = operation.vm
    message = f"{operation.kind.replace('_', ' ')} of {vm.name} {how}"
    tx.record("operation", message, vm.job, vm=vm.name, host=operation.host)
