"""Rewrites a restored state table from what the hosts have, and has nothing deleted.

It sets states past the table of legal changes: the steps between were taken, and then forgotten.
"""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select

from vmq.control.core.loading import IDS, WITH_ITS_VMS, in_portions
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import ended_with_disks, has_booted
from vmq.control.operations import stop
from vmq.control.operations.orders import IN_MEMORY
from vmq.control.operations.settle import settle
from vmq.messaging.reports import ObservedState, Power
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind
from vmq.model.states import ALIVE, DOWN, ENDED, ON_HOST, State
from vmq.store.tables import Booking, Host, Job, Operation, Vm

_WAITING = (State.QUEUED, State.SCHEDULED, State.HELD)
_LIVELINESS = {Power.RUNNING: 3, Power.PAUSED: 2, Power.SAVED: 1}
_SINCE = "after the backup was taken"


@dataclass(frozen=True)
class _Copy:
    host: Host
    seen: ObservedState


def adopt_all(tx: Transaction, hosts: list[Host]) -> None:
    copies = defaultdict(list)
    for host in hosts:
        for seen in host.heartbeat.answer.vms if host.heartbeat.answer else ():
            copies[seen.vm].append(_Copy(host, seen))
    job_ids = set(tx.session.scalars(select(Vm.job_id).join(Booking)))
    for some in in_portions(copies):
        job_ids.update(tx.session.scalars(select(Vm.job_id).where(Vm.id.in_(IDS)), some))
    for job_id in sorted(job_ids):
        job = tx.session.get_one(Job, job_id, options=WITH_ITS_VMS)
        if job.zone is None:
            vms = [vm for vm in job.vms if vm.state is not State.CANCELLED]
            _adopt(tx, job, {vm: _true_copy(tx, vm, copies[vm.id]) for vm in vms})


def _true_copy(tx: Transaction, vm: Vm, copies: list[_Copy]) -> _Copy | None:
    """A move that was cut short leaves two. The other becomes a stray."""
    if has_booted(vm):  # a folder without its disk is no copy of it
        copies = [copy for copy in copies if not copy.seen.is_partial]
    if vm.host and bookings.booking_on(vm, vm.host) and not _was_being_destroyed(tx, vm):
        home = tx.host(vm.host)
        if home.health is HostState.FENCED and home.heartbeat.answer is None:
            power = Power.SAVED if vm.state is State.SUSPENDED else Power.OFF
            copies = [*copies, _Copy(home, ObservedState(vm.id, power))]

    def rank(copy: _Copy) -> tuple[int, bool, bool, bool]:
        seen = copy.seen
        has_run_there = seen.has_domain or seen.power in (Power.CRASHED, Power.SAVED)
        is_home = copy.host.name == vm.host
        liveliness = 0 if copy.host.health is HostState.FENCED else _LIVELINESS.get(seen.power, 0)
        return liveliness, has_run_there, not seen.is_partial, is_home

    return max(copies, key=rank, default=None)


def _adopt(tx: Transaction, job: Job, found: dict[Vm, _Copy | None]) -> None:
    powers = {copy.seen.power for copy in found.values() if copy}
    has_gone_on = not powers.isdisjoint(_LIVELINESS)
    lost = []
    for vm, copy in found.items():
        if copy is None:
            _adopt_absence(tx, vm, is_alone=bool(powers))
        elif copy.host.health is HostState.FENCED and _was_in_memory(vm, copy):
            _put(tx, vm, copy, State.RUNNING)
            lost.append(vm)
        elif copy.seen.power in _LIVELINESS:
            _adopt_guest(tx, vm, copy)
        else:
            _adopt_disks(tx, vm, copy, has_gone_on=has_gone_on)
    if powers:
        job.fresh, job.has_run, job.slot = False, True, None
    # As after any suspension that only some of its VMs went through.
    job.fallback = State.RUNNING if powers & IN_MEMORY.keys() else None
    if not ended_with_disks(job):
        job.disk_expires_at = None
    elif job.disk_expires_at is None:
        job.disk_expires_at = tx.now + tx.settings.timing.disk_grace_s
    for vm in lost:
        if vm.state in ALIVE:
            stop.went_down(tx, vm, Power.CRASHED)
    settle(tx, job)


def _was_in_memory(vm: Vm, copy: _Copy) -> bool:
    if copy.host.heartbeat.answer is None:
        return vm.state in ON_HOST
    return copy.seen.power in IN_MEMORY


def _adopt_guest(tx: Transaction, vm: Vm, copy: _Copy) -> None:
    job, state = vm.job, IN_MEMORY.get(copy.seen.power, State.SUSPENDED)
    if state in ALIVE:
        job.reason = None
    elif vm.state not in (State.SUSPENDING, State.SUSPENDED, State.RESUMING):
        job.reason = f"it was suspended {_SINCE}; `vmq resume` brings it back"
    _put(tx, vm, copy, state)
    vm.has_disks, vm.may_be_unbuilt = True, False


def _adopt_disks(tx: Transaction, vm: Vm, copy: _Copy, *, has_gone_on: bool) -> None:
    """The guest is down. Its disks stay, at least for the grace period."""
    job, fate = vm.job, vm.state
    still_waits = vm.state in _WAITING and vm.has_disks and not has_gone_on
    if not (still_waits or vm.state in DOWN):
        is_clean = job.started_at is not None and copy.seen.power is Power.OFF
        fate = State.STOPPED if job.spec.keep else State.DONE if is_clean else State.FAILED
        job.reason = f"its guest went down {_SINCE}"
    _put(tx, vm, copy, fate)
    if not vm.has_disks:
        vm.has_disks = vm.may_be_unbuilt = True
    if copy.seen.has_domain and not still_waits:
        stop.begin(tx, vm, OperationKind.CLEAN_UP, fate, keep_disks=True)


def _adopt_absence(tx: Transaction, vm: Vm, *, is_alone: bool) -> None:
    """No host has the VM. `is_alone` means that some do have others of its job."""
    job = vm.job
    for booking in list(vm.bookings):
        bookings.free_all(tx, vm, booking.host)
    vm.has_disks, vm.hardware, vm.addresses = False, None, ()
    if vm.state in ENDED:
        return
    may_run_again = not job.has_run or (job.spec.requeue and not job.spec.keep)
    if _was_being_destroyed(tx, vm):
        vm.state = State.CANCELLED
    elif may_run_again and not is_alone:
        vm.state, vm.host = State.QUEUED, None
        job.has_run, job.clock_since, job.used_s = False, None, 0.0
        job.started_at = job.expires_at = job.warns_at = None
    else:
        vm.state = State.DONE if job.started_at else State.FAILED
        job.reason = f"no host has it: it ended or was destroyed {_SINCE}"


def _was_being_destroyed(tx: Transaction, vm: Vm) -> bool:
    return vm.state is State.STOPPING and _last_fate(tx, vm) is State.CANCELLED


def _last_fate(tx: Transaction, vm: Vm) -> State | None:
    stops = select(Operation.fate).where(Operation.vm_id == vm.id, Operation.fate.is_not(None))
    return tx.session.scalar(stops.order_by(Operation.id.desc()).limit(1))


def _put(tx: Transaction, vm: Vm, copy: _Copy, state: State) -> None:
    host, seen = copy.host, copy.seen
    is_suspended = state is State.SUSPENDED
    # A suspended VM has its CPUs and memory freed when its job is settled, if all of it is.
    is_active = state in ALIVE or is_suspended
    bookings.book(tx, vm, host.name, active=is_active, saved=is_suspended)
    for booking in list(vm.bookings):
        booking.serial, booking.presumed = host.heartbeat.serial, host.health is HostState.FENCED
        if booking.host != host.name:
            bookings.free_all(tx, vm, booking.host)
    vm.state, vm.host, vm.addresses = state, host.name, seen.addresses
    vm.hardware = seen.hardware or vm.hardware
