"""Gives a command to a guest's QEMU monitor. The answer becomes the operation's result."""

from dataclasses import dataclass

from vmq.control.operations.single_order import SingleOrder
from vmq.messaging.orders import Details
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE


@dataclass(frozen=True)
class Monitor(SingleOrder):
    kind = OperationKind.MONITOR
    states = ALIVE

    command: str

    def details(self) -> Details:
        return Details(command=self.command)
