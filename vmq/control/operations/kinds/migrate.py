"""Moves a guest live: prepare the target, transfer, ask both hosts, remove the unused copy.

Snapshots and the files under a clone's disks never change, and go ahead by way of the store.

libvirt can report failure for a migration that worked, so the result rests on what each host sees
afterwards, and never on the error alone. Both hosts are booked throughout.
"""

from dataclasses import dataclass, replace

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, snapshots, vms
from vmq.control.operations import file_transfer, orders, removal
from vmq.control.operations.checks import check_can_leave_host
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.kinds.shutdown import Shutdown
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.registry import Handler
from vmq.messaging.orders import Action, Details, MigrationTarget
from vmq.messaging.reports import STORAGE_CAUSES, ObservedState, Outcome, Power
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation, Vm

_BEFORE_THE_TRANSFER = (Action.PREPARE_MIGRATION, Action.EXPORT_READ_ONLY, Action.IMPORT_READ_ONLY)


@dataclass(frozen=True)
class Migrate(Handler):
    kind = OperationKind.MIGRATE
    check = staticmethod(check_can_leave_host)

    target: str
    was_paused: bool = False
    power: Power | None = None
    """How the guest was last seen, on the host that has it."""
    destination: MigrationTarget | None = None
    """Kept while its read-only files are on their way."""

    def begin(self, tx: Transaction, vm: Vm) -> Operation:
        # A guest that its host's storage has stalled can go on at the target.
        stays_paused = vm.state is State.PAUSED and vm.pause_cause not in STORAGE_CAUSES
        handler = replace(self, was_paused=stays_paused)
        vms.set_state(tx, vm, State.MIGRATING)
        bookings.book(tx, vm, self.target, active=True)
        operation = orders.open_operation(tx, vm, handler, Action.PREPARE_MIGRATION, self.target)
        operation.source, operation.target = vm.host, self.target
        return operation

    def advance(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        _, target = file_transfer.hosts_of(operation)
        observed = outcome.observed
        match operation.action:
            case action if action in _BEFORE_THE_TRANSFER:
                self._prepare(tx, operation, outcome)
            case Action.MIGRATE | Action.ABORT_MIGRATION:
                operation.error = operation.error or outcome.error
                replace(self, power=_power_at_source(observed)).store(operation)
                orders.give_order(tx, operation, Action.CONFIRM_MIGRATION, target)
            case Action.CONFIRM_MIGRATION if outcome.error and observed.power in IN_MEMORY:
                orders.repeat_order(tx, operation, outcome.error)
            case Action.CONFIRM_MIGRATION:
                self._choose_home(tx, operation, observed)
            case Action.DESTROY:
                if removal.apply_outcome(tx, operation, outcome):
                    self._unpause_or_finish(tx, operation)
            case OperationKind.UNPAUSE:
                _finish(tx, operation, observed.power)

    def _prepare(self, tx: Transaction, operation: Operation, outcome: Outcome) -> None:
        source, target = file_transfer.hosts_of(operation)
        is_first = operation.action == Action.PREPARE_MIGRATION
        if outcome.error:
            what = f"{target} could not prepare" if is_first else "its files could not be sent"
            operation.error = f"{what}: {outcome.error}"
            orders.give_order(tx, operation, Action.DESTROY, target)
        elif is_first and (snapshots.whole(operation.vm) or operation.vm.platform.warm):
            replace(self, destination=outcome.result.target).store(operation)
            orders.give_order(tx, operation, Action.EXPORT_READ_ONLY, source)
        elif operation.action == Action.EXPORT_READ_ONLY:
            details = Details(files=outcome.result.files)
            orders.give_order(tx, operation, Action.IMPORT_READ_ONLY, target, details)
        else:
            details = Details(target=outcome.result.target or self.destination)
            orders.give_order(tx, operation, Action.MIGRATE, source, details)

    def _choose_home(self, tx: Transaction, operation: Operation, at_target: ObservedState) -> None:
        source, target = file_transfer.hosts_of(operation)
        if has_moved := _has_moved(self.power, at_target):
            vms.set_home(operation.vm, target)
            replace(self, power=at_target.power).store(operation)
            operation.error = None
        else:
            operation.error = operation.error or f"the guest did not arrive on {target}"
        orders.give_order(tx, operation, Action.DESTROY, source if has_moved else target)

    def _unpause_or_finish(self, tx: Transaction, operation: Operation) -> None:
        """Only now that the other copy is gone may a guest that was left paused run again."""
        if self.power is Power.PAUSED and not self.was_paused:
            orders.give_order(tx, operation, OperationKind.UNPAUSE, operation.vm.home)
        else:
            as_before = Power.PAUSED if self.was_paused else Power.RUNNING
            _finish(tx, operation, self.power or as_before)


def cancel(tx: Transaction, vm: Vm) -> Operation:
    operation = vm.operation
    if operation is None or operation.kind is not Migrate.kind:
        raise Refused(f"{vm.name} is not being migrated")
    source, target = file_transfer.hosts_of(operation)
    if operation.action in _BEFORE_THE_TRANSFER:
        orders.give_order(tx, operation, Action.DESTROY, target)
    elif operation.action == Action.MIGRATE:
        orders.give_order(tx, operation, Action.ABORT_MIGRATION, source)
    elif operation.action != Action.ABORT_MIGRATION:
        raise Refused("the transfer is over, so the migration can no longer be cancelled")
    operation.error = "it was cancelled"
    return operation


def _power_at_source(observed: ObservedState) -> Power:
    """ABSENT means that the guest has left: its disks are still there, but its domain is not."""
    if observed.power is Power.OFF and not observed.has_domain:
        return Power.ABSENT
    return Power.CRASHED if observed.power is Power.ABSENT else observed.power


def _has_moved(at_source: Power | None, at_target: ObservedState) -> bool:
    if at_source in IN_MEMORY:
        # An interrupted switch-over can leave a paused copy. The one that runs is the guest.
        return at_target.power is Power.RUNNING and at_source is Power.PAUSED
    has_left = at_source is Power.ABSENT
    return at_target.has_domain or (has_left and at_target.power is not Power.ABSENT)


def _finish(tx: Transaction, operation: Operation, power: Power) -> None:
    vm = operation.vm
    if tx.host(vm.home).health is HostState.FENCED:
        power = Power.CRASHED
    if operation.error is None:
        operation.progress = 1.0
    file_transfer.finish(tx, operation)
    if power in IN_MEMORY:
        vms.set_state(tx, vm, IN_MEMORY[power])
    if vm.target_state is not None:  # its job lost another host meanwhile
        Shutdown(vm.target_state, keep_disks=True).begin(tx, vm)
    elif power not in IN_MEMORY:
        # After a failed transfer "off" is a guess, and a guess must not cost the disk.
        guest_went_down(tx, vm, Power.CRASHED if operation.error else power)
