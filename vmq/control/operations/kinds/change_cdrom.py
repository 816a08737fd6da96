"""Puts an image in a guest's CD-ROM drive, or empties the drive."""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.operations.single_order import SingleOrder
from vmq.messaging.orders import Order
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE
from vmq.model.vms import ImageRef
from vmq.store.tables import Operation


@dataclass(frozen=True)
class ChangeCdrom(SingleOrder):
    kind = OperationKind.CHANGE_CDROM
    states = ALIVE
    wording = "change the CD-ROM of"

    image: ImageRef | None

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if not outcome.error:
            operation.vm.cdrom = self.image
        super().advance(tx, operation, outcome)

    def amend(self, tx: Transaction, operation: Operation, order: Order) -> Order:
        return replace(order, vm=replace(order.vm, cdrom=self.image))

    def images(self) -> tuple[ImageRef, ...]:
        return (self.image,) if self.image else ()
