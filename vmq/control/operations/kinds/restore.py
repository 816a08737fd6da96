"""Puts a VM's disks, UEFI variables and TPM back as they are in a snapshot."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.operations import orders
from vmq.control.operations.disk_checks import check_command_is_over
from vmq.control.operations.replace_disks import ReplaceDisks
from vmq.messaging.orders import Action, Details
from vmq.model.errors import Refused
from vmq.model.operations import OperationKind
from vmq.model.snapshots import DiskSnapshot
from vmq.model.states import State
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Restore(ReplaceDisks):
    kind = OperationKind.RESTORE
    wording = "restore"

    snapshot: DiskSnapshot

    def check(self, tx: Transaction, vm: Vm) -> None:
        super().check(tx, vm)
        check_command_is_over(vm, self.wording)
        if self.snapshot.taken_at is None:
            raise Refused(f"snapshot {self.snapshot.name} of {vm.name} is incomplete; remove it")
        if vm.state is State.SUSPENDED and len(vm.job.vms) > 1:
            raise Refused(
                f"cannot restore {vm.name} while its job is suspended, since its VMs resume "
                f"together; `vmq resume {vm.job.name}` first"
            )

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        message = f"{vm.name} is to go back to snapshot {self.snapshot.name}"
        tx.record("change", message, vm.job, vm=vm.name, host=vm.host)
        details = Details(snapshot=self.snapshot.id)
        return orders.open_operation(tx, vm, self, Action.REPLACE_DISKS, vm.home, details)

    def note_replaced(self, vm: Vm) -> None:
        vm.may_be_unbuilt, vm.has_dirty_disk = False, not self.snapshot.is_clean
