"""Deletes a snapshot's files. Its room stays booked until the host says that they are gone."""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import snapshots
from vmq.control.operations import orders
from vmq.control.operations.disk_checks import check_disks_are_at_hand
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome
from vmq.model.operations import OperationKind
from vmq.model.snapshots import DiskSnapshot
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class RemoveSnapshot(Handler):
    kind = OperationKind.REMOVE_SNAPSHOT

    snapshot: DiskSnapshot

    def check(self, tx: Transaction, vm: Vm) -> None:
        check_disks_are_at_hand(tx, vm, "remove a snapshot of")

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        snapshots.put(vm, replace(self.snapshot, taken_at=None))
        return orders.open_operation(tx, vm, self, Action.PRUNE_SNAPSHOTS, vm.home)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if not outcome.error:
            snapshots.keep_only(operation.vm, snapshots.whole(operation.vm))
        orders.finish(tx, operation, outcome.error)
        tx.wake_placement()
