"""The base of the operations that take a VM off its hosts."""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import vms
from vmq.control.operations import orders, removal
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action, Order
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Stop(Handler):
    target_state: State
    """The VM's state once every host has answered."""
    keep_disks: bool

    def begin(self, tx: Transaction, vm: Vm) -> Operation | None:
        """Return None if no host has anything to do."""
        handler = replace(self, keep_disks=self.keep_disks and vm.has_disks)
        vms.begin_stop(tx, vm, self.target_state)
        if vm.bookings:
            return orders.open_operation(tx, vm, handler, *handler.next_order(vm))
        if vm.operation and vm.operation.kind is not OperationKind.SWEEP:
            orders.supersede(tx, vm.operation, self.kind)
        vms.finish_stop(tx, vm)
        return None

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm = operation.vm
        if not removal.apply_outcome(tx, operation, outcome):
            return
        if operation.action == Action.DESTROY and vm.bookings:
            orders.give_order(tx, operation, *self.next_order(vm))
        else:
            orders.finish(tx, operation)
            vms.finish_stop(tx, vm)

    def next_order(self, vm: Vm) -> tuple[Action, str]:
        """The VM's home comes first if it is emptied, since that ends a migration; else last."""
        others = [booking.host for booking in vm.bookings if booking.host != vm.host]
        if others and (self.keep_disks or vm.booking_on(vm.host) is None):
            return Action.DESTROY, others[0]
        return Action.RELEASE if self.keep_disks else Action.DESTROY, vm.home

    def amend(self, tx: Transaction, operation: Operation, order: Order) -> Order:
        if self.keep_disks:
            return order
        return replace(order, details=replace(order.details, moving=False, everywhere=True))
