"""Moves everything off the hosts that are being evacuated, a few VMs at a time."""

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.jobs.vms import relocate
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.store.tables import Booking, Host, Vm

_MAX_CONCURRENT_MOVES = 2
_RETRY_S = 5.0


def evacuate(tx: Transaction) -> None:
    hosts = select(Host).where(Host.evacuating, Host.health == HostState.UP).order_by(Host.name)
    for host in tx.session.scalars(hosts).all():
        evacuate_host(tx, host)


def evacuate_host(tx: Transaction, host: Host) -> None:
    if tx.cluster.recovering:
        return
    there = select(Vm).join(Booking).where(Booking.host == host.name)
    vms = tx.session.scalars(there.order_by(Vm.job_id, Vm.index)).all()
    if not vms:
        host.evacuating, host.reason = False, None
        tx.record("host", f"host {host.name} is empty", host=host.name)
        return
    moving = sum(bool(vm.operation and vm.operation.source == host.name) for vm in vms)
    for vm in vms:
        if moving >= _MAX_CONCURRENT_MOVES:
            return
        if vm.operation is None and (vm.retry_at or 0) <= tx.now:
            try:
                relocate(tx, vm)
                moving, host.reason = moving + 1, None
            except Refused as refusal:
                host.reason, vm.retry_at = str(refusal), tx.now + _RETRY_S
        elif vm.operation is None and host.reason is None:
            host.reason = f"moving {vm.name} failed, and will be tried again; see `vmq events`"
