"""Saves a guest's memory. Its CPUs and memory stay booked until the whole job is saved."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, vms
from vmq.control.operations import orders
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.memory_rates import updated_rate
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import Outcome, Power
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation, Vm

_RETRY_S = 60.0


@dataclass(frozen=True)
class Suspend(Handler):
    kind = OperationKind.SUSPEND

    all_or_none: bool
    """If only some of the job's VMs are saved, they are resumed again."""
    if_idle_s: float | None = None
    """The host refuses unless the guest is still idle, and has been for this long."""

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        vms.set_state(tx, vm, State.SUSPENDING)
        bookings.book(tx, vm, vm.home, active=True, saved=True)
        details = Details(if_idle_s=self.if_idle_s)
        return orders.open_operation(tx, vm, self, Action.SUSPEND, vm.home, details)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm, host, power = operation.vm, tx.host(operation.host), outcome.observed.power
        host.save_mib_s = updated_rate(tx, host.save_mib_s, operation, outcome)
        if power is Power.SAVED:
            orders.finish(tx, operation)
            vms.set_state(tx, vm, State.SUSPENDED)
            return
        error = outcome.error or "the guest was no longer running"
        orders.finish(tx, operation, error)
        bookings.free_memory_file(vm)
        if power in IN_MEMORY:
            jobs.set_stop_reason(vm.job, f"could not suspend on {host.name}: {error}")
            vm.job.preemptible_at = tx.now + _RETRY_S
            vms.set_state(tx, vm, IN_MEMORY[power])
            tx.wake_placement()
        else:
            jobs.set_stop_reason(vm.job, None)
            guest_went_down(tx, vm, power, outcome.observed.cause)
