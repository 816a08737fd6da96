"""The shape of every operation, and the table of their kinds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import msgspec

from vmq.control.core.transaction import Transaction
from vmq.messaging.orders import Order
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.vms import ImageRef
from vmq.store.tables import Operation, Vm

_HANDLERS: dict[OperationKind, type["Handler"]] = {}
HANDLERS: Mapping[OperationKind, type["Handler"]] = _HANDLERS


class Handler(ABC):
    """One kind of operation. A subclass is a frozen dataclass, and its fields are the payload.

    The payload is stored with the operation, so a field that is added later needs a default.
    """

    kind: ClassVar[OperationKind]
    records_success: ClassVar[bool] = True
    """False where the event for the change of state says it all."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _HANDLERS[cls.kind] = cls

    def check(self, tx: Transaction, vm: Vm) -> None:  # noqa: B027 - most of vmq's own need none
        """Raise `Refused` if a user may not ask for this now."""

    @abstractmethod
    def begin(self, tx: Transaction, vm: Vm) -> Operation | None:
        """Change the VM's state and bookings, and open the operation with its first order."""

    @abstractmethod
    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        """Take the outcome of the current order, and give the next order or finish."""

    def amend(self, tx: Transaction, operation: Operation, order: Order) -> Order:
        """Fill in what the order needs at the moment when it is sent."""
        return order

    def images(self) -> tuple[ImageRef, ...]:
        """The images besides the VM's own that its host may fetch, and the store must keep."""
        return ()

    def store(self, operation: Operation) -> None:
        operation.payload = msgspec.json.encode(self).decode()


def handler_of(operation: Operation) -> Handler:
    assert operation.payload is not None, "the operation is pending"
    return msgspec.json.decode(operation.payload, type=_HANDLERS[operation.kind])
