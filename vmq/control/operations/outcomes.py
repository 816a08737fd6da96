"""Applies what a host says about one VM: the end of an order, its progress, or a sighting."""

from collections.abc import Callable, Mapping

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import change
from vmq.control.operations import launch, migrate, move, orders, single, stop, suspend
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.settle import settle
from vmq.messaging.orders import Action
from vmq.messaging.reports import ObservedState, Outcome, Power, Progress
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import ALIVE
from vmq.store.tables import Booking, Host, Operation, Vm

_RATE_WEIGHT = 0.3


def _advance_sweep(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    if not stop.tries_again(tx, operation, outcome):
        orders.finish(tx, operation, outcome.error)


_ADVANCE: Mapping[OperationKind, Callable[[Transaction, Operation, Outcome], None]] = {
    OperationKind.PREFETCH: single.advance_prefetch,
    OperationKind.START: launch.advance,
    OperationKind.RESUME: launch.advance,
    OperationKind.SUSPEND: suspend.advance,
    OperationKind.SHUTDOWN: stop.advance,
    OperationKind.DESTROY: stop.advance,
    OperationKind.CLEAN_UP: stop.advance,
    OperationKind.SWEEP: _advance_sweep,
    OperationKind.REBOOT: single.advance,
    OperationKind.RESET: single.advance,
    OperationKind.PAUSE: single.advance,
    OperationKind.UNPAUSE: single.advance,
    OperationKind.MIGRATE: migrate.advance,
    OperationKind.MOVE: move.advance,
    OperationKind.SAVE_IMAGE: single.advance_save_image,
    OperationKind.MONITOR: single.advance,
    OperationKind.CHANGE_CDROM: single.advance,
    OperationKind.OPEN_DISPLAY: single.advance,
    OperationKind.OPEN_TUNNEL: single.advance,
}


def apply_outcome(tx: Transaction, host: Host, outcome: Outcome) -> None:
    operation = _awaited(tx, host, outcome)
    if operation is None:
        return
    if booking := bookings.booking_on(operation.vm, host.name):
        booking.serial = max(booking.serial, outcome.serial)
    if operation.action == Action.DESTROY:
        host.heartbeat.cleared_serial = max(host.heartbeat.cleared_serial, outcome.serial)
    _learn_rate(host, operation, outcome)
    advance(tx, operation, outcome)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    vm, host = operation.vm, operation.host
    _ADVANCE[operation.kind](tx, operation, outcome)
    settle(tx, vm.job)
    if vm.operation is None and vm.host == host and operation.kind is not OperationKind.SWEEP:
        _believe(tx, vm, outcome.observed)


def apply_progress(tx: Transaction, host: Host, progress: Progress) -> None:
    if operation := _awaited(tx, host, progress):
        operation.progress = max(operation.progress or 0.0, min(progress.fraction, 1.0))


def apply_observed_state(
    tx: Transaction, host: Host, serial: int, observed: ObservedState, *, restarted: bool = False
) -> None:
    """Believe a sighting if it is the newest, and no order is out that would overtake it."""
    booking = tx.session.get(Booking, (observed.vm, host.name))
    if booking is None or serial <= booking.serial or booking.vm.host != host.name:
        return
    vm, operation = booking.vm, booking.vm.operation
    if operation is None:
        booking.serial = serial
        _believe(tx, vm, observed, with_host=restarted)
    elif operation.action == Action.SHUTDOWN and observed.power not in IN_MEMORY:
        answer = Outcome(
            serial=serial, operation=operation.id, number=operation.number, observed=observed
        )
        apply_outcome(tx, host, answer)


def _awaited(tx: Transaction, host: Host, report: Outcome | Progress) -> Operation | None:
    """The operation, if the report answers its current order and is from the host that got it."""
    operation = tx.session.get(Operation, report.operation)
    if operation is None or operation.state is not OperationState.PENDING:
        return None
    return operation if (operation.host, operation.number) == (host.name, report.number) else None


def _believe(tx: Transaction, vm: Vm, observed: ObservedState, *, with_host: bool = False) -> None:
    if vm.state not in ALIVE:
        return
    if observed.power not in IN_MEMORY:
        power = Power.CRASHED if observed.power is Power.SAVED else observed.power
        stop.went_down(tx, vm, power, with_host=with_host)
    elif vm.state is not IN_MEMORY[observed.power]:
        change(tx, vm, IN_MEMORY[observed.power])
    elif observed.addresses and observed.addresses != vm.addresses:
        vm.addresses = observed.addresses
    else:
        return
    settle(tx, vm.job)


def _learn_rate(host: Host, operation: Operation, outcome: Outcome) -> None:
    """Follow a slower rate at once, and a faster one by degrees: bookings depend on it."""
    if outcome.error or not (duration_s := outcome.result.duration_s) or duration_s < 0:
        return
    columns: dict[str, str] = {Action.SUSPEND: "save_mib_s", Action.RESUME: "restore_mib_s"}
    if column := columns.get(operation.action):
        rate = operation.vm.job.size.memory_mib / duration_s
        before = getattr(host, column) or rate
        setattr(host, column, min(rate, before + _RATE_WEIGHT * (rate - before)))
