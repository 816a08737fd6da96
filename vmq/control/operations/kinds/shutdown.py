"""Presses a guest's power button until it is off or its grace time is over, and then removes it."""

from dataclasses import dataclass
from typing import Self

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, vms
from vmq.control.operations import orders
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.stop import Stop
from vmq.messaging.orders import Action
from vmq.messaging.reports import Cause, ObservedState, Outcome, Power
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, State
from vmq.model.units import format_span
from vmq.store.tables import Job, Operation, Vm


@dataclass(frozen=True)
class Shutdown(Stop):
    kind = OperationKind.SHUTDOWN

    @classmethod
    def of(cls, job: Job, *, disk_grace: bool) -> Self:
        """A kept disk stays. Any other goes, with `disk_grace` only after the grace period."""
        keep = bool(job.spec.keep)
        return cls(State.STOPPED if keep else State.DONE, keep_disks=keep or disk_grace)

    def begin(self, tx: Transaction, vm: Vm) -> Operation | None:
        if vm.state not in ALIVE:
            return super().begin(tx, vm)
        vms.begin_stop(tx, vm, self.target_state)
        operation = orders.open_operation(tx, vm, self, Action.SHUTDOWN, vm.home)
        operation.deadline = tx.now + tx.settings.timing.shutdown_grace_s
        return operation

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        is_on = outcome.observed.power in IN_MEMORY
        if operation.action != Action.SHUTDOWN:
            super().advance(tx, operation, outcome)
        elif is_on and tx.now < (operation.deadline or 0):
            orders.repeat_order(tx, operation, outcome.error or "the guest is still on")
        else:
            if not is_on:
                bookings.free_compute(tx, operation.vm, operation.host)
            _note_how_it_ended(tx, operation, outcome.observed)
            orders.give_order(tx, operation, *self.next_order(operation.vm))


def _note_how_it_ended(tx: Transaction, operation: Operation, observed: ObservedState) -> None:
    vm, is_overdue = operation.vm, tx.now >= (operation.deadline or 0)
    # Where the host gives no cause, a guest that is off only after the deadline was forced.
    has_obeyed = observed.cause is Cause.POWERED_OFF or not (observed.cause or is_overdue)
    vm.has_dirty_disk = not (observed.power is Power.OFF and has_obeyed)
    if not vm.has_dirty_disk:
        return
    if observed.power is Power.OFF or observed.power in IN_MEMORY:
        grace = format_span(tx.settings.timing.shutdown_grace_s)
        how = f"was forced off, since it did not obey the power button within {grace}"
    elif observed.cause:
        how = "crashed before it had powered off"
    else:
        return  # it went down with its host, which the job's reason or state says
    tx.record("warning", f"{vm.name} {how}", vm.job, vm=vm.name, host=vm.host)
    jobs.add_to_stop_reason(vm.job, f"{'the' if vm.job.spec.count == 1 else 'a'} guest {how}")
