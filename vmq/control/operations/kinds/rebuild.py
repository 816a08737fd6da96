"""Gives a VM the disks, UEFI variables and TPM of a new one. It keeps its snapshots."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.control.operations import orders
from vmq.control.operations.replace_disks import ReplaceDisks
from vmq.messaging.orders import Action
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Rebuild(ReplaceDisks):
    kind = OperationKind.REBUILD
    wording = "rebuild"

    def check(self, tx: Transaction, vm: Vm) -> None:
        if vm.job.spec.command:
            raise Refused(
                f"cannot rebuild job {vm.job.name}, which has a command; `vmq retry` or `vmq run` "
                "runs that on new disks"
            )
        super().check(tx, vm)

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        # Set now: if the outcome never comes, the VM must still start without its old TPM.
        vm.may_be_unbuilt = True
        return orders.open_operation(tx, vm, self, Action.REPLACE_DISKS, vm.home)

    def note_replaced(self, vm: Vm) -> None:
        vm.has_dirty_disk = False
        if vm.platform.warm:
            jobs.set_cold_reason(vm.job, "it was rebuilt from its image")
        if vm.job.spec.install:
            vm.cdrom = vm.job.image

    def note_untouched(self, vm: Vm) -> None:
        vm.may_be_unbuilt = False
