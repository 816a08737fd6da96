"""The base of restoring a snapshot and of rebuilding, which both give a VM other disks.

The host readies the new disks beside the old ones, and only then forces the guest off and drops
its saved memory. So an order that fails with the guest still there has changed nothing.
"""

from abc import abstractmethod
from typing import ClassVar

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, vms
from vmq.control.operations import orders
from vmq.control.operations.checks import check_ready
from vmq.control.operations.disk_checks import check_disks_are_at_hand
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.kinds.start import Start
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.registry import Handler
from vmq.messaging.reports import Outcome, Power
from vmq.model.errors import Refused
from vmq.model.states import ALIVE, TRANSITIONAL, State
from vmq.store.tables import Operation, Vm


class ReplaceDisks(Handler):
    wording: ClassVar[str]

    def check(self, tx: Transaction, vm: Vm) -> None:
        check_disks_are_at_hand(tx, vm, self.wording)
        # If its start fails, the job's other VMs go back to the queue with it.
        check_ready(vm.job, vm.job.vms, [vm.state], self.wording)
        states = {other.state for other in vm.job.vms}
        if State.SUSPENDED in states and states & (ALIVE | TRANSITIONAL):
            raise Refused(
                f"cannot {self.wording} {vm.name} while only some VMs of its job are suspended"
            )

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm, power = operation.vm, outcome.observed.power
        is_untouched = power in IN_MEMORY or power is Power.SAVED
        orders.finish(tx, operation, outcome.error)
        if is_untouched:
            self.note_untouched(vm)
            return
        if not outcome.error:
            self.note_replaced(vm)
        if vm.state is State.SUSPENDED:
            _forget_memory(tx, vm)
        elif vm.state in ALIVE and outcome.error:
            guest_went_down(tx, vm, Power.CRASHED)  # which keeps the disks
        elif vm.state in ALIVE:
            Start(vm.home, keep_disks=True).begin(tx, vm)

    @abstractmethod
    def note_replaced(self, vm: Vm) -> None: ...

    def note_untouched(self, vm: Vm) -> None:
        """Take back what `begin` did."""


def _forget_memory(tx: Transaction, vm: Vm) -> None:
    """A VM that waited for room goes on waiting, and will boot. So will one that was only idle."""
    if vm.job.idle_suspended:
        jobs.move_to_back(tx, vm.job)
        jobs.keep_running(vm.job)
    is_waiting = vm.job.desired_state is State.RUNNING
    jobs.set_stop_reason(vm.job, "its disks were replaced, and its saved memory discarded")
    bookings.book(tx, vm, vm.home, active=False)
    vms.begin_stop(tx, vm, State.QUEUED if is_waiting else State.STOPPED)
    vms.finish_stop(tx, vm)
    tx.wake_placement()
