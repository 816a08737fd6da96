"""Turns operations into orders, and sends the unanswered ones again."""

from dataclasses import replace

from sqlalchemy import select, update

from vmq.control.core.loading import WITH_ITS_VM
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import has_booted, name_of
from vmq.messaging.orders import Action, Order
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import ENDED, State
from vmq.model.vms import VmSpec
from vmq.store.tables import Host, Operation

MAX_BACK_OFF = 6
"""The wait between sendings grows to this many times the setting `resend`."""
_BUTTON_S = 1.0
_RESENDS_A_TICK = 1000


def resend_due(tx: Transaction) -> None:
    due = select(Operation).where(Operation.send_at <= tx.now).order_by(Operation.send_at)
    for operation in tx.session.scalars(due.limit(_RESENDS_A_TICK).options(*WITH_ITS_VM)):
        tx.outbox[operation.id] = operation


def resend_all(tx: Transaction, host: Host) -> None:
    """Make a host's orders due, since it is back or has restarted and so forgotten them."""
    tx.session.execute(
        update(Operation)
        .where(Operation.state == OperationState.PENDING, Operation.host == host.name)
        .values(send_at=tx.now, sends=0)
    )


def send_outbox(tx: Transaction) -> None:
    tx.hosts(operation.host for operation in tx.outbox.values())
    for operation in tx.outbox.values():
        if operation.state is OperationState.PENDING:
            send(tx, operation)


def send(tx: Transaction, operation: Operation) -> None:
    """Have the current order go out after the commit, and set when it goes again."""
    host = tx.host(operation.host)
    operation.send_at = tx.now + _wait_s(tx, operation)
    operation.sends += 1
    if host.health is not HostState.FENCED or operation.kind is OperationKind.SWEEP:
        tx.orders.append((_order(tx, operation, host), host.signing_key))


def _wait_s(tx: Transaction, operation: Operation) -> float:
    # A guest that is still booting misses the power button, so it is pressed again and again.
    if operation.action == Action.SHUTDOWN and operation.host not in tx.silent_hosts:
        return _BUTTON_S
    return tx.settings.timing.resend_s * min(1 + operation.sends, MAX_BACK_OFF)


def _order(tx: Transaction, operation: Operation, host: Host) -> Order:
    others = [booking.host for booking in operation.vm.bookings if booking.host != host.name]
    details = replace(
        operation.details,
        force=operation.force_at is not None and operation.force_at <= tx.now,
        moving=bool(others) and (operation.fate is None or bool(operation.keeps_disks)),
        everywhere=_is_the_end_of_its_disks(operation),
        has_disks=has_booted(operation.vm),
        shared_storage=_spares_shared_disks(tx, operation, host, others),
    )
    return Order(
        host=host.name,
        incarnation=host.incarnation,
        operation=operation.id,
        number=operation.number,
        action=operation.action,
        vm=_spec(operation),
        details=details,
    )


def _is_the_end_of_its_disks(operation: Operation) -> bool:
    if operation.kind is OperationKind.SWEEP:
        # Unless the VM has ended or is held back, a peer may start it before the order arrives.
        vm = operation.vm
        has_ended = vm.state is State.CANCELLED or vm.job.state in ENDED
        return not vm.bookings and (has_ended or vm.operation is operation)
    return operation.fate is not None and not operation.keeps_disks


def _spares_shared_disks(
    tx: Transaction, operation: Operation, host: Host, others: list[str]
) -> bool:
    storage, vm = host.capabilities.shared_storage, operation.vm
    if storage is None:
        return False
    if not vm.bookings and operation.kind is OperationKind.SWEEP:
        return not _is_the_end_of_its_disks(operation)
    return any(tx.host(other).capabilities.shared_storage == storage for other in others)


def _spec(operation: Operation) -> VmSpec:
    vm, job = operation.vm, operation.vm.job
    return VmSpec(
        id=vm.id,
        name=name_of(vm),
        job_id=job.id,
        project=job.project,
        user=job.user,
        arch=job.arch,
        cpus=job.size.cpus,
        memory_mib=job.size.memory_mib,
        image=job.image,
        disk_mib=job.spec.disk_mib or 0,
        data_disks_mib=job.spec.data_disks_mib,
        interfaces=vm.interfaces,
        cdrom=operation.image if operation.action == Action.CHANGE_CDROM else vm.cdrom,
        user_data=job.user_data,
        ssh_keys=job.spec.ssh_keys,
        vnc=job.spec.vnc,
        hardware=vm.hardware,
        command=job.spec.command,
    )
