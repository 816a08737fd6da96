"""Takes the files of a VM that is not in memory to another host, by way of the API.

The source exports, the target imports, and then the copy that lost is destroyed.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import has_booted
from vmq.control.operations import orders, stop
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome, Power
from vmq.model.operations import OperationKind
from vmq.store.tables import Operation, Vm

RETRY_S = 60.0


def begin(tx: Transaction, vm: Vm, target: str) -> Operation:
    bookings.book(tx, vm, target, active=False, saved=bookings.is_saved(vm))
    return export(tx, orders.open_operation(tx, vm, OperationKind.MOVE), target)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    if is_over(tx, operation, outcome):
        conclude(tx, operation)


def export(tx: Transaction, operation: Operation, target: str) -> Operation:
    operation.source, operation.target = operation.vm.host, target
    return orders.order(tx, operation, Action.EXPORT, orders.home_of(operation.vm))


def is_over(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    """Take one step. When the move is over, `operation.error` says whether it failed."""
    source, target = ends(operation)
    if operation.action == Action.DESTROY:
        return stop.is_cleared(tx, operation, outcome)
    if operation.action == Action.EXPORT and _was_never_built(operation.vm, outcome):
        operation.vm.host = target
        orders.order(tx, operation, Action.DESTROY, source)
    elif outcome.error:
        operation.error = f"{operation.action} on {operation.host}: {outcome.error}"
        if operation.action == Action.EXPORT:
            bookings.free_all(tx, operation.vm, target)
            return True
        orders.order(tx, operation, Action.DESTROY, target)
    elif operation.action == Action.EXPORT:
        orders.order(tx, operation, Action.IMPORT, target, Details(files=outcome.result.files))
    else:
        operation.vm.host = target
        orders.order(tx, operation, Action.DESTROY, source)
    return False


def _was_never_built(vm: Vm, outcome: Outcome) -> bool:
    """A kept VM whose host died as it first started is taken to have a disk, and may have none."""
    return not has_booted(vm) and outcome.observed.power is Power.ABSENT


def ends(operation: Operation) -> tuple[str, str]:
    assert operation.source is not None
    assert operation.target is not None
    return operation.source, operation.target


def conclude(tx: Transaction, operation: Operation) -> None:
    operation.vm.unmoved_until = tx.now + RETRY_S if operation.error else None
    orders.finish(tx, operation, operation.error)
    tx.wake_placement()
