"""Takes a VM off its hosts: shutdown, destroy, and cleaning up after a guest that went down.

The operation carries the VM's `fate`, the state that it lands in once every host has answered.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import change, ended_with_disks, name_of
from vmq.control.operations import orders
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.orders import Action
from vmq.messaging.reports import Outcome, Power
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, ENDED, ON_HOST, State
from vmq.store.tables import Job, Operation, Vm

MAX_FAILURES = 30
"""How often files that will not go are tried: for some five minutes."""


def begin(
    tx: Transaction, vm: Vm, kind: OperationKind, fate: State, *, keep_disks: bool
) -> Operation | None:
    """Return None if no host had anything to do. Only a SHUTDOWN asks the guest first."""
    asks_guest = kind is OperationKind.SHUTDOWN and vm.state in ALIVE
    if vm.state not in ENDED and vm.state is not State.STOPPING:
        change(tx, vm, State.STOPPING)
    if not vm.bookings:
        if vm.operation and vm.operation.kind is not OperationKind.SWEEP:
            orders.supersede(tx, vm.operation, kind)
        _land(tx, vm, fate)
        return None
    operation = orders.open_operation(tx, vm, kind)
    operation.fate, operation.keeps_disks = fate, keep_disks and vm.has_disks
    if asks_guest:
        operation.force_at = tx.now + tx.settings.timing.shutdown_grace_s
        return orders.order(tx, operation, Action.SHUTDOWN, orders.home_of(vm))
    return clear_next_host(tx, operation)


def shut_down(tx: Transaction, vm: Vm, *, grace_for_disk: bool) -> Operation | None:
    """End a guest by the rules for disks: a kept one stays, and any other at most for a while."""
    keep = bool(vm.job.spec.keep)
    fate = State.STOPPED if keep else State.DONE
    return begin(tx, vm, OperationKind.SHUTDOWN, fate, keep_disks=keep or grace_for_disk)


def went_down(tx: Transaction, vm: Vm, power: Power, *, with_host: bool = False) -> None:
    """The guest has left memory, though no order said so."""
    job, host = vm.job, orders.home_of(vm)
    bookings.free_compute(tx, vm, host)
    if tx.host(host).health is HostState.FENCED:
        return lose(tx, job, f"its host {host} was fenced")
    if with_host and power is Power.CRASHED and job.spec.requeue:
        return lose(tx, job, f"its host {host} went down")
    is_clean, keep = power is Power.OFF, bool(job.spec.keep)
    guest = "the guest" if job.spec.count == 1 else name_of(vm)
    if not is_clean:
        how = "vanished from" if power is Power.ABSENT else "crashed, or went down with"
        job.reason = f"{guest} {how} its host {host}"
    elif job.reason is None and (failed := [v for v in job.vms if v.state is State.FAILED]):
        job.reason = f"{name_of(failed[0])} had failed earlier; see `vmq events`"
    elif job.reason is None and sum(other.state in ON_HOST for other in job.vms) == 1:
        job.reason = f"{guest} powered off"
    fate = State.STOPPED if keep else State.DONE if is_clean else State.FAILED
    keep_disks = keep or power not in (Power.OFF, Power.ABSENT)
    begin(tx, vm, OperationKind.CLEAN_UP, fate, keep_disks=keep_disks)
    return None


def lose(tx: Transaction, job: Job, cause: str) -> None:
    """A host died under the job, which therefore stops on its other hosts too."""
    spec = job.spec
    fate = State.QUEUED if spec.requeue else State.STOPPED if spec.keep else State.FAILED
    job.reason, job.fallback, job.resumes = cause, None, False
    job.has_run = bool(spec.keep) or not spec.requeue
    if spec.requeue:
        job.started_at = job.clock_since = job.expires_at = job.warns_at = None
        job.used_s = 0.0
    if fate is not State.FAILED:
        tx.record("lost", f"job {job.name} will be {fate}: {cause}", job, notice="failed")
    for vm in job.vms:
        if vm.state in (ON_HOST | {State.SUSPENDED}) - {State.STOPPING}:
            # One that was starting may have run unseen, and so have a disk worth keeping.
            if spec.keep and not vm.has_disks:
                vm.has_disks = vm.may_be_unbuilt = True
            if vm.operation and vm.state is State.MIGRATING and job.has_run:
                # Only the end of the migration tells which host has the disk to keep.
                vm.operation.fate, vm.operation.keeps_disks = fate, True
                continue
            kind = OperationKind.SHUTDOWN if bookings.is_active(vm) else OperationKind.CLEAN_UP
            begin(tx, vm, kind, fate, keep_disks=job.has_run)


def advance(tx: Transaction, operation: Operation, outcome: Outcome) -> None:
    vm = operation.vm
    if operation.action == Action.SHUTDOWN:
        if outcome.observed.power in IN_MEMORY and tx.now < (operation.force_at or 0):
            return orders.order_again(tx, operation, outcome.error or "the guest is still on")
        if outcome.observed.power not in IN_MEMORY:
            bookings.free_compute(tx, vm, operation.host)
        clear_next_host(tx, operation)
    elif is_cleared(tx, operation, outcome):
        if operation.action == Action.DESTROY and vm.bookings:
            clear_next_host(tx, operation)
        elif operation.fate is not None:
            orders.finish(tx, operation)
            _land(tx, vm, operation.fate)
    return None


def clear_next_host(tx: Transaction, operation: Operation) -> Operation:
    """The VM's home comes first if it is emptied, since that ends a migration; otherwise last."""
    vm = operation.vm
    others = [booking.host for booking in vm.bookings if booking.host != vm.host]
    if others and (operation.keeps_disks or bookings.booking_on(vm, vm.host) is None):
        return orders.order(tx, operation, Action.DESTROY, others[0])
    action = Action.RELEASE if operation.keeps_disks else Action.DESTROY
    return orders.order(tx, operation, action, orders.home_of(vm))


def is_cleared(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    """Take the answer to a RELEASE or a DESTROY: free the booking, or have it tried again.

    Files that will not go are in the end left as a stray. A guest in memory is never given up.
    """
    if outcome.observed.power not in IN_MEMORY:
        bookings.free_compute(tx, operation.vm, operation.host)
    if tries_again(tx, operation, outcome):
        return False
    if outcome.error:
        message = f"could not clean up after {name_of(operation.vm)}: {outcome.error}"
        tx.record("warning", message, operation.vm.job, host=operation.host)
    if operation.action == Action.DESTROY:
        bookings.free_all(tx, operation.vm, operation.host)
    return True


def tries_again(tx: Transaction, operation: Operation, outcome: Outcome) -> bool:
    in_memory = outcome.observed.power in IN_MEMORY
    if in_memory or (outcome.error and operation.failures + 1 < MAX_FAILURES):
        orders.order_again(tx, operation, outcome.error or "the guest is still on")
        return True
    return False


def _land(tx: Transaction, vm: Vm, fate: State) -> None:
    vm.addresses = ()
    if not vm.bookings:
        vm.has_disks, vm.hardware = False, None
        if fate is State.QUEUED:
            vm.host = None
    if vm.state is State.STOPPING:
        change(tx, vm, fate)
    job = vm.job
    if vm.state in ENDED and vm.bookings:
        job.disk_expires_at = tx.now + tx.settings.timing.disk_grace_s
    elif not ended_with_disks(job):
        job.disk_expires_at = None
