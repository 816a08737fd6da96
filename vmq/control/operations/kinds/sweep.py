"""Removes a stale copy of a VM from a fenced host, if that host ever returns.

Unlike other operations it does not occupy its VM, which meanwhile may run elsewhere.
"""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders, removal
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Order
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.states import ENDED, State
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Sweep(Handler):
    kind = OperationKind.SWEEP

    host: str
    action: str
    """`release` or `destroy`: the order that the host missed."""

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        for earlier in sweeps_on(tx, self.host):
            if earlier.vm_id == vm.id:
                orders.supersede(tx, earlier, self.kind)
        operation = orders.new_operation(tx, vm, self)
        orders.give_order(tx, operation, self.action, self.host)
        tx.session.add(operation)
        return operation

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if not removal.retry_if_unfinished(tx, operation, outcome):
            orders.finish(tx, operation, outcome.error)

    def amend(self, tx: Transaction, operation: Operation, order: Order) -> Order:
        vm = operation.vm
        if vm.bookings:
            return order
        # Unless the VM has ended or is blocked, a peer may start it before the order arrives.
        has_ended = vm.state is State.CANCELLED or vm.job.state in ENDED
        everywhere = has_ended or vm.operation is operation
        is_shared = tx.host(self.host).capabilities.shared_storage is not None
        spares_disks = is_shared and not everywhere
        details = replace(order.details, everywhere=everywhere, shared_storage=spares_disks)
        return replace(order, details=details)


def sweeps_on(tx: Transaction, host: str) -> list[Operation]:
    return [each for each in orders.pending_on(tx, host) if each.kind is Sweep.kind]


def block_starts(tx: Transaction, sweeps: list[Operation]) -> None:
    """A sweep may delete disks in a shared folder only while no other host can start their VM."""
    for sweep in sweeps:
        vm = sweep.vm
        is_blocked = vm.operation is not None and vm.operation.kind is Sweep.kind
        if not (vm.bookings or is_blocked):
            orders.occupy(tx, vm, sweep)
