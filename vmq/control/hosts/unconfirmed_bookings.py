"""Checks what a recovery had to presume of a fenced host, once that host is back."""

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import ended_with_disks, has_booted, name_of
from vmq.control.operations.settle import settle
from vmq.messaging.reports import ObservedState, Power
from vmq.model.states import ENDED, State
from vmq.store.tables import Booking, Host, Vm


def check(tx: Transaction, host: Host, serial: int, observed: ObservedState) -> None:
    booking = tx.session.get_one(Booking, (observed.vm, host.name))
    vm = booking.vm
    if serial <= booking.serial or booking.active or vm.operation:
        return  # a later heartbeat will tell
    # Disks that may never have been made are made at the next start.
    if has_booted(vm) and (observed.power is Power.ABSENT or observed.is_partial):
        _give_up(tx, vm, host)
    else:
        booking.presumed = False


def _give_up(tx: Transaction, vm: Vm, host: Host) -> None:
    """A copy elsewhere stays a stray: it may be the half-made one of a move that was cut short."""
    job = vm.job
    bookings.free_all(tx, vm, host.name)
    vm.has_disks, vm.hardware = False, None
    if vm.state not in ENDED:
        vm.state, job.slot = State.FAILED, None
        job.reason = f"host {host.name} is back without {name_of(vm)}, which {_whereabouts(tx, vm)}"
    if not ended_with_disks(job):
        job.disk_expires_at = None
    settle(tx, job)


def _whereabouts(tx: Transaction, vm: Vm) -> str:
    for name, strays in tx.query(select(Host.name, Host.strays).order_by(Host.name)):
        if vm.id in strays:
            return f"was moved after the backup was taken; see the stray {vm.id} on host {name}"
    return "was destroyed or moved after the backup was taken"
