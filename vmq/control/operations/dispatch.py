"""Turns operations into orders, and sends the unanswered ones again."""

from dataclasses import replace

from sqlalchemy import select, update

from vmq.control.core.loading import WITH_ITS_VM
from vmq.control.core.transaction import CommitHooks, Transaction
from vmq.control.lifecycle import profile_keys, snapshots
from vmq.control.lifecycle.reconcile import reconcile_job
from vmq.control.operations.registry import handler_of
from vmq.messaging.orders import Action, Order
from vmq.model.commands import Command
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind, OperationState
from vmq.model.vms import VmSpec
from vmq.store.tables import Host, Job, Operation, Vm

MAX_BACK_OFF = 6
"""The wait between sendings grows to this many times the setting `resend`."""
_POWER_BUTTON_S = 1.0
_MAX_RESENDS = 1000
"""In one transaction."""


def resend_due(tx: Transaction) -> None:
    due = (
        select(Operation)
        .where(Operation.send_at <= tx.now)
        .order_by(Operation.send_at, Operation.id)
    )
    for operation in tx.session.scalars(due.limit(_MAX_RESENDS).options(*WITH_ITS_VM)):
        tx.outbox[operation.id] = operation


def resend_all(tx: Transaction, host: Host | None = None) -> None:
    """Make the orders of a host, or of all, due: they or their outcomes have been lost."""
    pending = update(Operation).filter_by(state=OperationState.PENDING)
    chosen = pending.filter_by(host=host.name) if host else pending
    tx.session.execute(chosen.values(send_at=tx.now, sends=0))


def send(tx: Transaction, operation: Operation) -> None:
    """Have the current order go out after the commit, and set when it goes again."""
    if operation.state is not OperationState.PENDING:
        return
    host = tx.host(operation.host)
    operation.send_at = tx.now + _wait_s(tx, operation)
    operation.sends += 1
    if host.health is not HostState.FENCED or operation.kind is OperationKind.SWEEP:
        order = handler_of(operation).amend(tx, operation, _order(tx, operation, host))
        tx.effects.orders.append((order, host.signing_key))


COMMIT_HOOKS = CommitHooks(reconcile_job, send)


def _wait_s(tx: Transaction, operation: Operation) -> float:
    # A guest that is still booting misses the power button, so it is pressed again and again.
    if operation.action == Action.SHUTDOWN and operation.host not in tx.silent_hosts:
        return _POWER_BUTTON_S
    return tx.settings.timing.resend_s * min(1 + operation.sends, MAX_BACK_OFF)


def _order(tx: Transaction, operation: Operation, host: Host) -> Order:
    vm, storage = operation.vm, host.capabilities.shared_storage
    others = [booking.host for booking in vm.bookings if booking.host != host.name]
    details = replace(
        operation.details,
        force=operation.deadline is not None and operation.deadline <= tx.now,
        grace_s=max(operation.deadline - tx.now, 0.0) if operation.deadline else 0.0,
        moving=bool(others),
        has_disks=vm.has_booted,
        shared_storage=storage is not None
        and any(tx.host(other).capabilities.shared_storage == storage for other in others),
    )
    return Order(
        host=host.name,
        incarnation=host.incarnation,
        operation=operation.id,
        number=operation.number,
        action=operation.action,
        vm=_spec(vm),
        details=details,
    )


def _spec(vm: Vm) -> VmSpec:
    job = vm.job
    spec, size = job.spec, job.size
    return VmSpec(
        id=vm.id,
        name=vm.name,
        job_id=job.id,
        project=job.project,
        user=job.user,
        arch=job.arch,
        host_cpu=spec.host_cpu or spec.nested,
        cpus=size.cpus,
        memory_mib=size.memory_mib,
        image=job.image,
        disk_mib=spec.disk_mib or 0,
        data_disks_mib=spec.data_disks_mib,
        interfaces=vm.interfaces,
        cdrom=vm.cdrom,
        user_data=job.user_data,
        user_data_base64=spec.user_data_base64,
        ssh_keys=profile_keys.all_keys(vm),
        vnc=spec.vnc,
        suspends_idle=spec.suspend_idle_s is not None,
        devices=spec.devices,
        platform=vm.platform,
        has_blank_disk=spec.install,
        hardware=vm.hardware,
        command=_command(job),
        attachments=job.attachments or (),
        snapshots=tuple(each.id for each in snapshots.whole(vm)),
        is_kept=bool(spec.keep),
    )


def _command(job: Job) -> Command | None:
    command, retries = job.spec.command, len(job.earlier_attempts or ())
    if command is None or not retries:
        return command
    return replace(command, env=command.env | {"VMQ_RETRY": str(retries)})
