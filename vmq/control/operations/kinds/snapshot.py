"""Takes a snapshot: measure the disks, book the room, copy, and after a failure clean up."""

from dataclasses import dataclass, replace

from vmq.control.core import storage
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import snapshots
from vmq.control.operations import disk_checks, orders, removal
from vmq.control.operations.registry import Handler
from vmq.control.planner_input.supply import support_for
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import ObservedState, Outcome, Power
from vmq.model.errors import Refused
from vmq.model.hosts import Feature, HostState
from vmq.model.operations import OperationKind
from vmq.model.snapshots import MAX_SNAPSHOTS, DiskSnapshot
from vmq.model.states import State
from vmq.model.units import MIB
from vmq.store.tables import Operation, Vm

_TO = "take a snapshot of"


@dataclass(frozen=True)
class TakeSnapshot(Handler):
    kind = OperationKind.SNAPSHOT

    snapshot: DiskSnapshot

    def check(self, tx: Transaction, vm: Vm) -> None:
        disk_checks.check_disks_are_at_hand(tx, vm, _TO)
        disk_checks.check_command_is_over(vm, _TO)
        if not vm.has_booted:
            raise Refused(f"cannot {_TO} {vm.name}: it has yet to run on its disks")
        names = [each.name for each in snapshots.whole(vm)]
        if self.snapshot.name in names:
            raise Refused(
                f"{vm.name} has a snapshot {self.snapshot.name} already; remove it, or pick "
                "another name"
            )
        if len(names) >= MAX_SNAPSHOTS:
            raise Refused(f"{vm.name} has {MAX_SNAPSHOTS} snapshots, the most allowed; remove one")

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        vm.job.needs |= {support_for(Feature.SNAPSHOTS)}
        if snapshots.named(vm, self.snapshot.name) is None:
            snapshots.put(vm, self.snapshot)
        return orders.open_operation(tx, vm, self, Action.MEASURE_DISKS, vm.home)

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        if operation.action in (Action.MEASURE_DISKS, Action.TAKE_SNAPSHOT):
            try:
                self._go_on(tx, operation, outcome)
            except Refused as refusal:
                operation.error = str(refusal)
                orders.give_order(tx, operation, Action.PRUNE_SNAPSHOTS, operation.host)
        elif operation.action == Action.PRUNE_SNAPSHOTS:
            _after_pruning(tx, operation, outcome)
        else:
            _finish(tx, operation)

    def _go_on(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        vm, snapshot = operation.vm, replace(self.snapshot, size_mib=outcome.result.size_mib)
        if outcome.error:
            raise Refused(outcome.error)
        if operation.action == Action.MEASURE_DISKS:
            snapshots.keep_only(vm, snapshots.whole(vm))  # the host has pruned the others
            _book(tx, vm, snapshot)
            details = Details(snapshot=snapshot.id)
            orders.give_order(tx, operation, Action.TAKE_SNAPSHOT, operation.host, details)
        else:
            _book(tx, vm, replace(snapshot, taken_at=tx.now))  # the guest may have written more
            _unpause_or_finish(tx, operation, outcome.observed)


def _book(tx: Transaction, vm: Vm, snapshot: DiskSnapshot) -> None:
    booked, what = snapshots.named(vm, snapshot.name), f"snapshot {snapshot.name}"
    if (more_mib := snapshot.size_mib - (booked.size_mib if booked else 0)) > 0:
        storage.check(tx, vm.job.project, more_mib * MIB, what)
        disk_checks.check_host_has_room(tx, vm.home, more_mib, what)
    snapshots.put(vm, snapshot)


def _after_pruning(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    """A copy that is left running would keep the guest from being saved or migrated."""
    may_retry = tx.host(operation.host).health is not HostState.FENCED
    if outcome.error and may_retry and operation.failures + 1 < removal.MAX_FAILURES:
        orders.repeat_order(tx, operation, outcome.error)
        return
    if not outcome.error:
        snapshots.keep_only(operation.vm, snapshots.whole(operation.vm))
    _unpause_or_finish(tx, operation, outcome.observed)


def _unpause_or_finish(tx: Transaction, operation: Operation, observed: ObservedState) -> None:
    """The worker pauses the guest for a moment, and may have been killed in it."""
    is_left_paused = observed.power is Power.PAUSED and observed.cause is None
    if is_left_paused and operation.vm.state is State.RUNNING:
        orders.give_order(tx, operation, OperationKind.UNPAUSE, operation.host)
    else:
        _finish(tx, operation)


def _finish(tx: Transaction, operation: Operation) -> None:
    if operation.error is None:
        operation.progress = 1.0
    orders.finish(tx, operation, operation.error)
    tx.wake_placement()
