"""Brings a waiting job's image and datasets into a host's cache ahead of the job's start."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.vms import files_of
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Prefetch(Handler):
    kind = OperationKind.PREFETCH

    host: str

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        return orders.open_operation(tx, vm, self, Action.PREFETCH, self.host)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        host, job = tx.host(self.host), operation.vm.job
        fetched = {file.sha256 for file in (job.image, *files_of(job.attachments))}
        if outcome.error:
            operation.vm.retry_at = tx.now + tx.settings.timing.resend_s
        elif new := fetched.difference(host.images):
            host.images += tuple(sorted(new))
        orders.finish(tx, operation, outcome.error)
        tx.wake_placement()
