"""Restores a suspended VM's memory."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, jobs, vms
from vmq.control.operations.launch import MAX_ATTEMPTS, Launch, notify_of_giving_up
from vmq.control.operations.memory_rates import updated_rate
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Resume(Launch):
    kind = OperationKind.RESUME
    action = Action.RESUME
    state = State.RESUMING

    all_or_none: bool
    """If only some of the job's VMs resume, they are suspended again."""

    def succeed(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm, host = operation.vm, tx.host(self.host)
        host.restore_mib_s = updated_rate(tx, host.restore_mib_s, operation, outcome)
        if not self.all_or_none:  # otherwise it may have to be saved again
            bookings.free_memory_file(vm)
        super().succeed(tx, operation, outcome)

    def is_lost(self, tx: Transaction, power: Power) -> bool:
        return power is not Power.SAVED

    def roll_back(self, tx: Transaction, vm: Vm, *, is_attempt: bool) -> None:
        job = vm.job
        if is_attempt and not any(other.state is State.SUSPENDED for other in job.vms):
            job.failed_on += (self.host,)  # one, however many of its VMs fail
        vms.set_state(tx, vm, State.SUSPENDED)
        if not self.all_or_none:
            jobs.keep_suspended(job, job.stop_reason)
        elif len(job.failed_on) >= MAX_ATTEMPTS and job.desired_state is State.RUNNING:
            jobs.keep_suspended(job, job.stop_reason)
            notify_of_giving_up(tx, job, State.SUSPENDED)
