"""Sets a password on a guest's VNC display. Its address becomes the operation's result."""

from dataclasses import dataclass, field

from vmq.control.core.transaction import Transaction
from vmq.control.operations.single_order import SingleOrder
from vmq.messaging.orders import Details
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE
from vmq.store.tables import Vm


@dataclass(frozen=True)
class OpenDisplay(SingleOrder):
    kind = OperationKind.OPEN_DISPLAY
    states = ALIVE
    wording = "open the display of"

    password: str = field(repr=False)

    def check(self, tx: Transaction, vm: Vm) -> None:
        if not vm.job.spec.vnc:
            raise Refused(f"job {vm.job.name} has no display; submit it with --vnc")
        super().check(tx, vm)

    def details(self) -> Details:
        return Details(password=self.password)
