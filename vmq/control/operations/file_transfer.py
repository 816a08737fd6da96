"""Takes the files of a VM that is not in memory to another host, by way of the store.

The source exports, the target imports, and then the copy that is not needed is destroyed.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, vms
from vmq.control.operations import orders, removal
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome, Power
from vmq.store.tables import Operation, Vm

_RETRY_S = 60.0


def begin(tx: Transaction, vm: Vm, handler: Handler, target: str) -> Operation:
    operation = orders.open_operation(tx, vm, handler, Action.EXPORT, vm.home)
    operation.source, operation.target = vm.host, target
    return operation


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    """Return whether the transfer is over. `operation.error` then says whether it failed."""
    vm, (source, target) = operation.vm, hosts_of(operation)
    if operation.action == Action.DESTROY:
        return removal.apply_outcome(tx, operation, outcome)
    is_export = operation.action == Action.EXPORT
    # A kept VM whose host died as it first started is taken to have a disk, and may have none.
    has_no_files = is_export and not vm.has_booted and outcome.observed.power is Power.ABSENT
    if outcome.error and not has_no_files:
        operation.error = f"{operation.action} on {operation.host}: {outcome.error}"
        if is_export:
            bookings.free_all(tx, vm, target)
            return True
        orders.give_order(tx, operation, Action.DESTROY, target)
    elif is_export and not has_no_files:
        orders.give_order(tx, operation, Action.IMPORT, target, Details(files=outcome.result.files))
    else:
        vms.set_home(vm, target)
        orders.give_order(tx, operation, Action.DESTROY, source)
    return False


def hosts_of(operation: Operation) -> tuple[str, str]:
    assert operation.source is not None
    assert operation.target is not None
    return operation.source, operation.target


def finish(tx: Transaction, operation: Operation) -> None:
    """End a move or a migration. After a failure, an evacuation passes over the VM for a while."""
    operation.vm.retry_at = tx.now + _RETRY_S if operation.error else None
    orders.finish(tx, operation, operation.error)
    tx.wake_placement()
