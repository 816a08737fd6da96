"""The base of the operations that are one order to the VM's host, and leave the VM where it is."""

from collections.abc import Collection
from typing import ClassVar

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders
from vmq.control.operations.checks import check_ready
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Details
from vmq.messaging.reports import Outcome
from vmq.model.states import State
from vmq.store.tables import Operation, Vm


class SingleOrder(Handler):
    """The order is called what the kind is. A change of state follows from what the host saw."""

    states: ClassVar[Collection[State]]
    """Those in which it may be asked for."""
    wording: ClassVar[str | None] = None
    """For a refusal, as in "cannot ... job web". By default, the kind."""

    def details(self) -> Details:
        return orders.NO_DETAILS

    def check(self, tx: Transaction, vm: Vm) -> None:
        check_ready(vm.job, [vm], self.states, self.wording or self.kind)

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        return orders.open_operation(tx, vm, self, self.kind.value, vm.home, self.details())

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        operation.result = outcome.result.text
        orders.finish(tx, operation, outcome.error)


class SingleOrderVerb(SingleOrder):
    """One that has no payload, and that an owner asks of all of a job's VMs by naming its kind."""
