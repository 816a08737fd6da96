"""Moves a running guest: prepare the target, transfer, ask both hosts, clear the one that lost.

libvirt can report failure for a migration that worked, so the verdict rests on what each host
sees afterwards, and never on the error alone. Both hosts are booked throughout.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import change
from vmq.control.operations import move, orders, stop
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action, Details
from vmq.messaging.reports import ObservedState, Outcome, Power
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.store.tables import Operation, Vm

_CANCELLED = "it was cancelled"


def begin(tx: Transaction, vm: Vm, target: str) -> Operation:
    was_paused = vm.state is State.PAUSED
    change(tx, vm, State.MIGRATING)
    bookings.book(tx, vm, target, active=True)
    operation = orders.open_operation(tx, vm, OperationKind.MIGRATE)
    operation.source, operation.target, operation.was_paused = vm.host, target, was_paused
    return orders.order(tx, operation, Action.PREPARE_MIGRATION, target)


def cancel(tx: Transaction, operation: Operation) -> None:
    source, target = move.ends(operation)
    if operation.action == Action.PREPARE_MIGRATION:
        orders.order(tx, operation, Action.DESTROY, target)
    elif operation.action == Action.MIGRATE:
        orders.order(tx, operation, Action.ABORT_MIGRATION, source)
    elif operation.action != Action.ABORT_MIGRATION:
        raise Refused("the transfer is over, so the migration can no longer be cancelled")
    operation.error = _CANCELLED


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    source, target = move.ends(operation)
    power = outcome.observed.power
    match operation.action:
        case Action.PREPARE_MIGRATION if outcome.error:
            operation.error = f"{target} could not prepare: {outcome.error}"
            orders.order(tx, operation, Action.DESTROY, target)
        case Action.PREPARE_MIGRATION:
            details = Details(target=outcome.result.target)
            orders.order(tx, operation, Action.MIGRATE, source, details)
        case Action.MIGRATE | Action.ABORT_MIGRATION:
            operation.error = operation.error or outcome.error
            operation.seen_power = _at_source(outcome.observed)
            orders.order(tx, operation, Action.CONFIRM_MIGRATION, target)
        case Action.CONFIRM_MIGRATION if outcome.error and power in IN_MEMORY:
            orders.order_again(tx, operation, outcome.error)
        case Action.CONFIRM_MIGRATION:
            _decide(tx, operation, outcome.observed)
        case Action.DESTROY:
            if stop.is_cleared(tx, operation, outcome):
                _wind_up(tx, operation)
        case _:
            operation.seen_power = power
            _conclude(tx, operation)


def _at_source(seen: ObservedState) -> Power:
    """ABSENT means that the guest has left: its disks are still there, but its domain is not."""
    if seen.power is Power.OFF and not seen.has_domain:
        return Power.ABSENT
    return Power.CRASHED if seen.power is Power.ABSENT else seen.power


def _decide(tx: Transaction, operation: Operation, seen: ObservedState) -> None:
    source, target = move.ends(operation)
    at_source, at_target = operation.seen_power, seen.power
    if at_source in IN_MEMORY:
        # A hand-over that was cut short can leave a paused twin; the one that runs is the guest.
        has_moved = at_target is Power.RUNNING and at_source is Power.PAUSED
    else:
        has_moved = seen.has_domain or (at_source is Power.ABSENT and at_target is not Power.ABSENT)
    if has_moved:
        operation.vm.host, operation.seen_power = target, at_target
        operation.error, operation.progress = None, 1.0
    else:
        operation.error = operation.error or f"the guest did not arrive on {target}"
    orders.order(tx, operation, Action.DESTROY, source if has_moved else target)


def _wind_up(tx: Transaction, operation: Operation) -> None:
    """Only now that the other copy is gone may a guest that was left paused run again."""
    if operation.seen_power is Power.PAUSED and not operation.was_paused:
        orders.order(tx, operation, OperationKind.UNPAUSE, orders.home_of(operation.vm))
    else:
        _conclude(tx, operation)


def _conclude(tx: Transaction, operation: Operation) -> None:
    power = operation.seen_power or (Power.PAUSED if operation.was_paused else Power.RUNNING)
    vm = operation.vm
    if tx.host(orders.home_of(vm)).health is HostState.FENCED:
        power = Power.CRASHED
    move.conclude(tx, operation)
    if power in IN_MEMORY:
        change(tx, vm, IN_MEMORY[power])
    if operation.fate is not None:  # its job lost another host meanwhile
        stop.begin(tx, vm, OperationKind.SHUTDOWN, operation.fate, keep_disks=True)
    elif power not in IN_MEMORY:
        # After a failed transfer "off" is a guess, and a guess must not cost the disk.
        stop.went_down(tx, vm, Power.CRASHED if operation.error else power)
