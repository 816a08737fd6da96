"""Brings a waiting job's image into a host's cache ahead of the job's start."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Prefetch(Handler):
    kind = OperationKind.PREFETCH

    host: str

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        return orders.open_operation(tx, vm, self, Action.PREFETCH, self.host)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        host, sha256 = tx.host(self.host), operation.vm.job.image.sha256
        if outcome.error:
            operation.vm.retry_at = tx.now + tx.settings.timing.resend_s
        elif sha256 not in host.images:
            host.images += (sha256,)
        orders.finish(tx, operation, outcome.error)
        tx.wake_placement()
