"""Checks the bookings that a recovery had to assume on a fenced host, once that host is back."""

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs, vms
from vmq.messaging.reports import ObservedState, Power
from vmq.model.states import ENDED, State
from vmq.store.tables import Host, Vm


def check(tx: Transaction, host: Host, serial: int, observed: ObservedState) -> None:
    vm = tx.session.get_one(Vm, observed.vm)
    booking = vm.booking_on(host.name)
    if booking is None or serial <= booking.serial or booking.active or vm.operation:
        return  # a later heartbeat will tell
    # Disks that may never have been made are made at the next start.
    if vm.has_booted and (observed.power is Power.ABSENT or observed.is_partial):
        _give_up(tx, vm, host)
    else:
        booking.unconfirmed = False


def _give_up(tx: Transaction, vm: Vm, host: Host) -> None:
    """A copy elsewhere stays a stray: it may be the incomplete one of an interrupted move."""
    vms.forget_disks(tx, vm)
    if vm.state not in ENDED:
        vms.force_state(vm, State.FAILED)
        vm.job.slot = None
        reason = f"host {host.name} is back without {vm.name}, which {_whereabouts(tx, vm)}"
        jobs.set_stop_reason(vm.job, reason)


def _whereabouts(tx: Transaction, vm: Vm) -> str:
    for name, strays in tx.query(select(Host.name, Host.strays).order_by(Host.name)):
        if vm.id in strays:
            return f"was moved after the backup was taken; see the stray {vm.id} on host {name}"
    return "was destroyed or moved after the backup was taken"
