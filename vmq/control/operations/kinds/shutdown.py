"""Presses a guest's power button until it is off or its grace time is over, and then removes it."""

from dataclasses import dataclass
from typing import Self

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, vms
from vmq.control.operations import orders
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.stop import Stop
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation, Vm


@dataclass(frozen=True)
class Shutdown(Stop):
    kind = OperationKind.SHUTDOWN

    @classmethod
    def of(cls, job: Job, *, disk_grace: bool) -> Self:
        """A kept disk stays. Any other goes, with `disk_grace` only after the grace period."""
        keep = bool(job.spec.keep)
        return cls(State.STOPPED if keep else State.DONE, keep_disks=keep or disk_grace)

    def begin(self, tx: Transaction, vm: Vm) -> Operation | None:
        if vm.state not in ALIVE:
            return super().begin(tx, vm)
        vms.begin_stop(tx, vm, self.target_state)
        operation = orders.open_operation(tx, vm, self, Action.SHUTDOWN, vm.home)
        operation.deadline = tx.now + tx.settings.timing.shutdown_grace_s
        return operation

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        is_on = outcome.observed.power in IN_MEMORY
        if operation.action != Action.SHUTDOWN:
            super().advance(tx, operation, outcome)
        elif is_on and tx.now < (operation.deadline or 0):
            orders.repeat_order(tx, operation, outcome.error or "the guest is still on")
        else:
            if not is_on:
                bookings.free_compute(tx, operation.vm, operation.host)
            orders.give_order(tx, operation, *self.next_order(operation.vm))
