"""What can be asked of one VM: each resolves names, and then checks and begins an operation."""

from dataclasses import replace

from vmq.control.catalog import images
from vmq.control.core.access import Caller, find_host
from vmq.control.core.transaction import Transaction
from vmq.control.operations.checks import check_is_local
from vmq.control.operations.kinds import migrate
from vmq.control.operations.kinds.change_cdrom import ChangeCdrom
from vmq.control.operations.kinds.monitor import Monitor
from vmq.control.operations.kinds.move import Move
from vmq.control.operations.kinds.open_display import OpenDisplay
from vmq.control.operations.kinds.open_tunnel import OpenTunnel
from vmq.control.operations.kinds.save_image import SaveImage
from vmq.control.operations.single_order import SingleOrder
from vmq.control.placement import admission
from vmq.control.planner_input import queued, snapshots
from vmq.control.planner_input.demand import time_left_s
from vmq.model.errors import Refused
from vmq.model.resources import Resources
from vmq.model.roles import Permission
from vmq.model.states import ALIVE
from vmq.model.tick import tick_sha256
from vmq.model.vms import GuestPort
from vmq.scheduling import checks
from vmq.scheduling.decisions import Refusal
from vmq.store.tables import Operation, Vm

_VNC_PASSWORD_LENGTH = 8
"""The protocol reads no more."""
_VNC_ALPHABET = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def relocate(tx: Transaction, vm: Vm, to: str | None = None) -> Operation:
    """Migrate a guest that is in memory, or move the files of one that is not."""
    kind = migrate.Migrate if vm.state in ALIVE else Move
    kind.check(tx, vm)
    if to is not None and find_host(tx, to).name == vm.host:
        raise Refused(f"{vm.name} is already on {to}")
    return kind(_choose_target(tx, vm, to)).begin(tx, vm)


def cancel_migration(tx: Transaction, vm: Vm) -> Operation:
    return migrate.cancel(tx, vm)


def monitor(tx: Transaction, vm: Vm, command: str) -> Operation:
    return _request(tx, vm, Monitor(command))


def change_cdrom(tx: Transaction, vm: Vm, image: str | None) -> Operation:
    disc = None if image is None else images.find_for(tx, vm.job.project, image).ref
    return _request(tx, vm, ChangeCdrom(disc))


def open_display(tx: Transaction, vm: Vm) -> tuple[Operation, str]:
    password = "".join(tx.random.choices(_VNC_ALPHABET, k=_VNC_PASSWORD_LENGTH))
    return _request(tx, vm, OpenDisplay(password)), password


def check_sessions(caller: Caller, vm: Vm) -> None:
    """Raise what waiting would not change. A session is root's, and can read the job's secrets."""
    caller.must(Permission.SESSION, vm.job.project, vm.job.user)
    check_is_local(vm.job, "open a session in")
    if not vm.platform.channels:
        is_tick = vm.job.image.sha256 == tick_sha256()
        cause = "its image runs no commands" if is_tick else "it is from an older version of vmq"
        raise Refused(
            f"{vm.name} has no channel for a session, since {cause}; see `vmq console {vm.name}`"
        )


def open_tunnel(tx: Transaction, caller: Caller, vm: Vm, port: GuestPort) -> Operation | None:
    """Return None while another tunnel to the VM is being opened."""
    caller.must(Permission.CONTROL, vm.job.project, vm.job.user)
    if port is GuestPort.EXEC:
        check_sessions(caller, vm)
    if vm.operation is not None and vm.operation.kind is OpenTunnel.kind:
        return None
    operation = _request(tx, vm, OpenTunnel(port))
    if port is GuestPort.EXEC:
        tx.record("operation", f"{caller.name} opens a session in {vm.name}", vm.job, vm=vm.name)
    return operation


def save_image(tx: Transaction, vm: Vm, name: str, *, clean: bool = True) -> Operation:
    handler = SaveImage(name, clean=clean)
    handler.check(tx, vm)
    images.check_name_is_free(tx, name, vm.job.project)
    return handler.begin(tx, vm)


def _request(tx: Transaction, vm: Vm, handler: SingleOrder) -> Operation:
    handler.check(tx, vm)
    return handler.begin(tx, vm)


def _choose_target(tx: Transaction, vm: Vm, to: str | None) -> str:
    job = vm.job
    waiting = queued.as_waiting(job, [vm])
    if vm.state in ALIVE:
        size = job.size
        waiting = replace(waiting, time_s=time_left_s(job.spec, job.time_used_s(tx.now)))
    else:
        size = Resources(disk_mib=job.size.disk_mib + vm.bookings[0].saved_mib)
    waiting = replace(waiting, job=replace(waiting.job, size=size, host=None), suspended=False)
    group = job.vms if job.spec.apart else [vm]
    taken = frozenset(booking.host for other in group for booking in other.bookings)
    snapshot = snapshots.build_snapshot(tx)
    choice = checks.choose_host(snapshot, waiting, tx.now, exclude=taken, only=to)
    if isinstance(choice, Refusal):
        raise admission.refused(f"{vm.name} cannot move to {to or 'another host'}", choice)
    return choice
