"""What can be asked of one VM."""

from dataclasses import replace

from vmq.control.catalog import images
from vmq.control.core.access import find_host
from vmq.control.core.transaction import Transaction
from vmq.control.jobs.verbs import check_ready
from vmq.control.lifecycle.reconcile import name_of, time_left_s, time_used_s
from vmq.control.operations import migrate, move, single
from vmq.control.operations.settle import settle
from vmq.control.placement import admission
from vmq.control.planner_input import queued, snapshots
from vmq.messaging.orders import Details
from vmq.model.errors import Refused
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.resources import Resources
from vmq.model.states import ALIVE, PASSING, State
from vmq.scheduling import checks
from vmq.scheduling.decisions import Refusal
from vmq.store.tables import Operation, Vm

_VNC_PASSWORD_LENGTH = 8
"""The protocol reads no more."""
_VNC_ALPHABET = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def relocate(tx: Transaction, vm: Vm, to: str | None = None) -> Operation:
    """Migrate a guest that is in memory, or move the files of one that is not."""
    job, name = vm.job, name_of(vm)
    is_at_rest = vm.state not in PASSING and vm.has_disks
    check_ready(job, [vm], [vm.state] if is_at_rest else ALIVE, "migrate")
    if vm.state is State.SUSPENDED and vm.charged_since is not None:
        raise Refused(f"cannot migrate {name} while only some VMs of its job are suspended")
    _check_host_answers(tx, vm)
    if to is not None and find_host(tx, to).name == vm.host:
        raise Refused(f"{name} is already on {to}")
    target = _choose_target(tx, vm, to)
    # Moving a job lifts its pin, or it could not resume after its host was emptied.
    job.spec = replace(job.spec, host=None)
    begin = migrate.begin if vm.state in ALIVE else move.begin
    operation = begin(tx, vm, target)
    settle(tx, job)
    return operation


def cancel_migration(tx: Transaction, vm: Vm) -> Operation:
    if vm.operation is None or vm.operation.kind is not OperationKind.MIGRATE:
        raise Refused(f"{name_of(vm)} is not being migrated")
    migrate.cancel(tx, vm.operation)
    return vm.operation


def monitor(tx: Transaction, vm: Vm, command: str) -> Operation:
    check_ready(vm.job, [vm], ALIVE, "monitor")
    return single.begin(tx, vm, OperationKind.MONITOR, Details(command=command))


def change_cdrom(tx: Transaction, vm: Vm, image: str | None) -> Operation:
    check_ready(vm.job, [vm], ALIVE, "change the CD-ROM of")
    disc = None if image is None else images.find_for(tx, vm.job.project, image).ref
    operation = single.begin(tx, vm, OperationKind.CHANGE_CDROM)
    operation.image = disc
    return operation


def open_display(tx: Transaction, vm: Vm) -> tuple[Operation, str]:
    if not vm.job.spec.vnc:
        raise Refused(f"job {vm.job.name} has no display; submit it with --vnc")
    check_ready(vm.job, [vm], ALIVE, "open the display of")
    password = "".join(tx.random.choices(_VNC_ALPHABET, k=_VNC_PASSWORD_LENGTH))
    return single.begin(tx, vm, OperationKind.OPEN_DISPLAY, Details(password=password)), password


def save_image(tx: Transaction, vm: Vm, name: str) -> Operation:
    at_rest = [State.STOPPED, State.DONE, State.FAILED] if vm.has_disks else [State.STOPPED]
    check_ready(vm.job, [vm], at_rest, "save an image of")
    if not vm.has_disks:
        raise Refused(f"{name_of(vm)} has never run, so it has no disk to save")
    _check_host_answers(tx, vm)
    images.check_name_is_free(tx, name, vm.job.project)
    operation = single.begin(tx, vm, OperationKind.SAVE_IMAGE)
    operation.image_name = name
    return operation


def _check_host_answers(tx: Transaction, vm: Vm) -> None:
    if vm.host and (health := tx.host(vm.host).health) is not HostState.UP:
        raise Refused(f"{name_of(vm)} is on {vm.host}, which is {health}")


def _choose_target(tx: Transaction, vm: Vm, to: str | None) -> str:
    job = vm.job
    waiting = queued.as_waiting(job, [vm])
    if vm.state in ALIVE:
        size = job.size
        waiting = replace(waiting, time_s=time_left_s(job.spec, time_used_s(tx, job)))
    else:
        size = Resources(disk_mib=job.size.disk_mib + vm.bookings[0].saved_mib)
    waiting = replace(waiting, job=replace(waiting.job, size=size, host=None), suspended=False)
    group = job.vms if job.spec.apart else [vm]
    taken = frozenset(booking.host for other in group for booking in other.bookings)
    choice = checks.choose_host(
        snapshots.build_snapshot(tx), waiting, tx.now, exclude=taken, only=to
    )
    if isinstance(choice, Refusal):
        raise admission.refused(f"{name_of(vm)} cannot move to {to or 'another host'}", choice)
    return choice
