"""Moves a stopped or suspended VM to another host."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.operations import file_transfer
from vmq.control.operations.checks import check_can_leave_host
from vmq.control.operations.registry import Handler
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Move(Handler):
    kind = OperationKind.MOVE
    check = staticmethod(check_can_leave_host)

    target: str

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        bookings.book(tx, vm, self.target, active=False, saved=vm.is_saved)
        return file_transfer.begin(tx, vm, self, self.target)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if file_transfer.advance(tx, operation, outcome):
            file_transfer.finish(tx, operation)
