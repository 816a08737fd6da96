"""Saves a guest's memory. Its CPUs and memory stay booked until the whole job is saved."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import change
from vmq.control.operations import orders, stop
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation

_SPARED_S = 60.0


def begin(tx: Transaction, job: Job) -> list[Operation]:
    operations = []
    for vm in job.vms:
        if vm.state in ALIVE:
            host = orders.home_of(vm)
            change(tx, vm, State.SUSPENDING)
            bookings.book(tx, vm, host, active=True, saved=True)
            operation = orders.open_operation(tx, vm, OperationKind.SUSPEND)
            operations.append(orders.order(tx, operation, Action.SUSPEND, host))
    return operations


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    vm, power = operation.vm, outcome.observed.power
    if power is Power.SAVED:
        orders.finish(tx, operation)
        change(tx, vm, State.SUSPENDED)
        return
    error = outcome.error or "the guest was no longer running"
    orders.finish(tx, operation, error)
    bookings.book(tx, vm, operation.host, active=True)
    vm.job.reason = None
    if power in IN_MEMORY:
        vm.job.reason = f"could not suspend on {operation.host}: {error}"
        vm.job.spared_until = tx.now + _SPARED_S
        change(tx, vm, IN_MEMORY[power])
        tx.wake_placement()
    else:
        stop.went_down(tx, vm, power)
