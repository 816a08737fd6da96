"""Makes VMs, and changes a VM's state and its home."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from vmq.control.core import detached
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, causes, snapshots
from vmq.messaging.reports import Cause
from vmq.model.jobs import JobSpec
from vmq.model.states import ENDED, ON_HOST, State, check_transition
from vmq.model.vms import ImageRef, Interface
from vmq.store.tables import Vm

_MAY_STAY_PAUSED = (State.PAUSED, State.MIGRATING, State.SUSPENDING)
_MAC_PREFIX = 0x52 << 40
"""Locally administered and unicast, leaving 40 bits to count in."""


def new_vms(tx: Transaction, count: int, interfaces: Sequence[Interface]) -> list[Vm]:
    """Detached rows. They get the next MAC addresses, which are not yet taken thereby."""
    macs = (
        (_MAC_PREFIX | number).to_bytes(6).hex(":")
        for number in itertools.count(tx.cluster.last_mac + 1)
    )
    return [
        detached.new_vm(
            id=str(UUID(bytes=tx.random.randbytes(16), version=4)),
            index=index,
            state=State.QUEUED,
            order_count=0,
            has_disks=False,
            interfaces=tuple(replace(each, mac=next(macs)) for each in interfaces),
            addresses=(),
        )
        for index in range(count)
    ]


def take_new_vms(
    tx: Transaction, spec: JobSpec, interfaces: Sequence[Interface], cdrom: ImageRef | None
) -> list[Vm]:
    """For a task, or another attempt at a job."""
    made = new_vms(tx, spec.count, interfaces)
    tx.cluster.last_mac += spec.count * len(interfaces)
    for vm in made:
        vm.awaits_command, vm.cdrom = spec.command is not None, cdrom
    return made


def set_state(tx: Transaction, vm: Vm, state: State) -> None:
    check_transition(vm.state, state)
    vm.state = state
    if vm.pause_cause and state not in _MAY_STAY_PAUSED:
        vm.pause_cause = None
    if vm.job.spec.count > 1:  # otherwise the job's own event says the same
        tx.record("vm_state", f"VM {vm.name} is {state}", vm.job, vm=vm.name, host=vm.host)


def force_state(vm: Vm, state: State) -> None:
    """Set a state without checking the transition: for a zone's job, or after a restore."""
    vm.state, vm.target_state, vm.pause_cause = state, None, None


def note_pause(vm: Vm, cause: Cause | None) -> None:
    """Without a cause, the pause was asked of vmq."""
    vm.pause_cause = cause


def note_mute(tx: Transaction, vm: Vm, is_mute: bool) -> None:
    if is_mute and not vm.is_mute:
        message = f"job {vm.job.name}: {causes.mute_hint(vm)}"
        tx.record("warning", message, vm.job, vm=vm.name, host=vm.host)
    vm.is_mute = is_mute


def shown_state(tx: Transaction, vm: Vm) -> State:
    """The stored state is the last that was known, and holds again when the host is back."""
    if vm.state not in ON_HOST or not tx.silent_hosts:
        return vm.state
    hosts = {vm.host, vm.operation and vm.operation.host}
    return vm.state if hosts.isdisjoint(tx.silent_hosts) else State.UNKNOWN


def set_home(vm: Vm, host: str) -> None:
    """A VM that leaves its job's `--host` lifts that pin, or the job could not resume."""
    vm.host = host
    if vm.job.spec.host not in (None, host):
        vm.job.spec = replace(vm.job.spec, host=None)


def plan_stop(vm: Vm, target_state: State) -> None:
    """Note that the VM is to be stopped once its present operation is over."""
    vm.target_state = target_state


def begin_stop(tx: Transaction, vm: Vm, target_state: State) -> None:
    """A VM that has ended keeps its state, and only its disks go."""
    vm.target_state = target_state
    if vm.state not in ENDED and vm.state is not State.STOPPING:
        set_state(tx, vm, State.STOPPING)


def finish_stop(tx: Transaction, vm: Vm) -> None:
    target_state, vm.target_state = vm.target_state, None
    assert target_state is not None, "begin_stop has set it"
    vm.addresses, vm.pci_functions = (), None
    if not vm.bookings:
        vm.has_disks, vm.hardware = False, None
        snapshots.keep_only(vm, ())
        if target_state is State.QUEUED:
            vm.host = vm.exit_status = None
    if vm.state is State.STOPPING:
        set_state(tx, vm, target_state)
    if vm.state in ENDED and vm.bookings:
        vm.job.disk_expires_at = tx.now + tx.settings.timing.disk_grace_s


def forget_disks(tx: Transaction, vm: Vm) -> None:
    """No host has anything of the VM, though no order removed it."""
    for booking in list(vm.bookings):
        bookings.free_all(tx, vm, booking.host)
    vm.has_disks, vm.hardware, vm.addresses, vm.pci_functions = False, None, (), None
    snapshots.keep_only(vm, ())
