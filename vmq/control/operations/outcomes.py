"""Applies what a host says about one VM: the end of an order, its progress, or the VM's state."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import vms
from vmq.control.operations import gangs
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.registry import handler_of
from vmq.messaging.orders import Action
from vmq.messaging.reports import Cause, ObservedState, Outcome, Power, Progress
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import ALIVE, State
from vmq.store.tables import Host, Operation, Vm

_MAX_UNFINISHED = 0.99
"""Only the end of an operation makes it 100%, also in a figure that is rounded."""


def apply_outcome(tx: Transaction, host: Host, outcome: Outcome) -> None:
    operation = _awaiting(tx, host, outcome)
    if operation is None:
        return
    if booking := operation.vm.booking_on(host.name):
        booking.serial = max(booking.serial, outcome.serial)
    if operation.action == Action.DESTROY:
        host.heartbeat.cleared_serial = max(host.heartbeat.cleared_serial, outcome.serial)
    advance(tx, operation, outcome)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    vm, host, handler = operation.vm, operation.host, handler_of(operation)
    _catch_up(tx, vm)
    old_state = vm.state
    handler.advance(tx, operation, outcome)
    gangs.undo_if_partial(tx, vm.job, handler)
    if vm.operation is None and vm.host == host and operation.kind is not OperationKind.SWEEP:
        if vm.state is not old_state and _brings_news(vm, outcome.observed):
            tx.reconcile_jobs()
        was_asked = operation.kind is OperationKind.PAUSE
        _follow_guest(tx, vm, outcome.observed, pause_was_asked=was_asked)


def apply_progress(tx: Transaction, host: Host, progress: Progress) -> None:
    if operation := _awaiting(tx, host, progress):
        operation.progress = max(operation.progress or 0.0, min(progress.fraction, _MAX_UNFINISHED))


def apply_observed_state(
    tx: Transaction, host: Host, serial: int, observed: ObservedState, *, restarted: bool = False
) -> None:
    """Apply it if it is the newest, and no order is out whose outcome would replace it."""
    vm = tx.session.get(Vm, observed.vm)
    if vm is None or vm.host != host.name:
        return
    booking, operation = vm.booking_on(host.name), vm.operation
    if booking is None or serial <= booking.serial:
        return
    if operation is None:
        booking.serial = serial
        if _brings_news(vm, observed):
            _catch_up(tx, vm)
        _follow_guest(tx, vm, observed, with_host=restarted)
    elif operation.action == Action.SHUTDOWN and observed.power not in IN_MEMORY:
        outcome = Outcome(
            serial=serial, operation=operation.id, number=operation.number, observed=observed
        )
        apply_outcome(tx, host, outcome)


def _catch_up(tx: Transaction, vm: Vm) -> None:
    """Reconcile a job between two steps of one VM, so that it misses no state.

    Steps of different VMs count as simultaneous. Otherwise a gang would be reconciled, with all
    its VMs, for each of them.
    """
    if tx.changed_jobs.has_changed(vm):
        tx.reconcile_jobs()


def _brings_news(vm: Vm, observed: ObservedState) -> bool:
    """Whether following the guest may change its job's state, or why the job is paused."""
    return vm.state in ALIVE and (vm.state, observed.power) != (State.RUNNING, Power.RUNNING)


def _awaiting(tx: Transaction, host: Host, report: Outcome | Progress) -> Operation | None:
    """The operation, if the report answers its current order and is from the host that got it."""
    operation = tx.session.get(Operation, report.operation)
    if operation is None or operation.state is not OperationState.PENDING:
        return None
    return operation if (operation.host, operation.number) == (host.name, report.number) else None


def _follow_guest(
    tx: Transaction,
    vm: Vm,
    observed: ObservedState,
    *,
    with_host: bool = False,
    pause_was_asked: bool = False,
) -> None:
    """Make the state of an idle VM that of its guest."""
    if vm.state not in ALIVE:
        return
    if observed.power not in IN_MEMORY:
        power = Power.CRASHED if observed.power is Power.SAVED else observed.power
        guest_went_down(tx, vm, power, observed.cause, with_host=with_host)
        return
    if observed.power is Power.PAUSED:
        is_unasked = vm.pause_cause or (vm.state is State.RUNNING and not pause_was_asked)
        vms.note_pause(vm, observed.cause or (Cause.PAUSED if is_unasked else None))
    if vm.state is not IN_MEMORY[observed.power]:
        vms.set_state(tx, vm, IN_MEMORY[observed.power])
    elif observed.addresses:
        vm.addresses = observed.addresses
    vms.note_mute(tx, vm, observed.is_mute)
