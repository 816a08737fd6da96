"""The base of start and resume: move the VM's files to the chosen host if need be, and run it."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, vms
from vmq.control.operations import file_transfer, orders
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.states import State
from vmq.store.tables import Job, Operation, Vm

MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class Launch(Handler):
    records_success = False
    action: ClassVar[Action]
    state: ClassVar[State]
    """The VM's, until the operation is over."""

    host: str

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        if not vm.has_disks:
            vms.set_home(vm, self.host)
        vms.set_state(tx, vm, self.state)
        bookings.book(tx, vm, self.host, active=True, saved=vm.is_saved)
        if vm.host != self.host:
            return file_transfer.begin(tx, vm, self, self.host)
        return self.open(tx, vm)

    def open(self, tx: Transaction, vm: Vm) -> Operation:
        """For a VM that is at home on the host."""
        return orders.open_operation(tx, vm, self, self.action, self.host)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        power = outcome.observed.power
        if operation.action != self.action:
            self._advance_transfer(tx, operation, outcome)
        elif outcome.error is None or power in IN_MEMORY:
            self.succeed(tx, operation, outcome)
        elif self.is_lost(tx, power):
            orders.finish(tx, operation, outcome.error)
            guest_went_down(tx, operation.vm, Power.CRASHED, outcome.observed.cause)
        else:
            self.fail(tx, operation, outcome.error, is_devices_fault=bool(outcome.result.set_aside))

    def succeed(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm = operation.vm
        vm.has_disks, vm.may_be_unbuilt, vm.has_dirty_disk = True, False, True
        vm.hardware = outcome.observed.hardware or vm.hardware  # a boot may change the CPU
        vm.pci_functions = outcome.observed.pci_functions or None
        orders.finish(tx, operation)
        vms.set_state(tx, vm, State.RUNNING)

    @abstractmethod
    def is_lost(self, tx: Transaction, power: Power) -> bool:
        """After a failure, whether the VM cannot simply go back to what it was."""

    @abstractmethod
    def roll_back(self, tx: Transaction, vm: Vm, *, is_attempt: bool) -> None: ...

    def _advance_transfer(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if not file_transfer.advance(tx, operation, outcome):
            return
        if operation.error:
            self.fail(tx, operation, operation.error)
        else:
            orders.give_order(tx, operation, self.action, self.host)

    def fail(
        self, tx: Transaction, operation: Operation, error: str, *, is_devices_fault: bool = False
    ) -> None:
        """A bad device, or a host that can start no guest at all, says nothing about the job."""
        orders.finish(tx, operation, error)
        jobs.set_stop_reason(operation.vm.job, f"could not {self.kind} on {self.host}: {error}")
        is_hosts_fault = is_devices_fault or tx.host(self.host).problem is not None
        self.roll_back(tx, operation.vm, is_attempt=not is_hosts_fault)


def notify_of_giving_up(tx: Transaction, job: Job, state: State) -> None:
    message = f"job {job.name} stays {state} after {MAX_ATTEMPTS} attempts: {job.stop_reason}"
    tx.record("warning", message, job, notification="failed")
