"""Boots a VM on the host that the planner chose."""

from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, profile_keys, results
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.control.operations.launch import MAX_ATTEMPTS, Launch, notify_of_giving_up
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.results import Result
from vmq.model.states import ALIVE, State
from vmq.store.tables import Operation, Vm


@dataclass(frozen=True)
class Start(Launch):
    kind = OperationKind.START
    action = Action.START
    state = State.STARTING

    keep_disks: bool
    """The job has run before, so a failure must not discard its disks."""

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        if not vm.has_booted:
            profile_keys.copy_to(tx, vm)
        return super().begin(tx, vm)

    def succeed(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        bookings.free_memory_file(operation.vm)
        super().succeed(tx, operation, outcome)

    def is_lost(self, tx: Transaction, power: Power) -> bool:
        """On a host that was fenced, the guest may have run."""
        return tx.host(self.host).health is HostState.FENCED

    def roll_back(self, tx: Transaction, vm: Vm, *, is_attempt: bool) -> None:
        """One VM that fails to start takes the others with it, to the queue or to the end."""
        job = vm.job
        if is_attempt:
            job.failed_on += (self.host,)
        if len(job.failed_on) < MAX_ATTEMPTS:
            target_state = State.QUEUED
        elif self.keep_disks and job.spec.keep:
            target_state = State.STOPPED
            notify_of_giving_up(tx, job, target_state)
            results.note_interruption(job, Result.LOST)
        else:
            target_state = State.FAILED
        stop = (Shutdown if self.keep_disks else CleanUp)(target_state, self.keep_disks)
        for each in job.vms:
            if each.state is State.STARTING or each.state in ALIVE:
                stop.begin(tx, each)
