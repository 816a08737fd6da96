"""Lets a paused guest run again."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders
from vmq.control.operations.single_order import SingleOrderVerb
from vmq.messaging.reports import Outcome, Power
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation


@dataclass(frozen=True)
class Unpause(SingleOrderVerb):
    kind = OperationKind.UNPAUSE
    states = (State.PAUSED,)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        error = outcome.error
        if error is None and outcome.observed.power is Power.PAUSED:
            error = f"{operation.host} paused the guest again at once; see `vmq host show`"
        orders.finish(tx, operation, error)
