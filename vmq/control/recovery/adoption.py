"""Rewrites a restored state table from what the hosts have. It deletes nothing."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select

from vmq.control.core.loading import IDS, WITH_ITS_VMS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings, clock, jobs, results, vms
from vmq.control.operations import gangs
from vmq.control.operations.guest_loss import guest_went_down
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.control.operations.orders import IN_MEMORY
from vmq.messaging.reports import ObservedState, Power
from vmq.model.hosts import HostState
from vmq.model.results import Result
from vmq.model.states import ALIVE, DOWN, ENDED, ON_HOST, State
from vmq.store.tables import Booking, Host, Job, Vm

_WAITING_TO_BOOT = (State.QUEUED, State.SCHEDULED, State.HELD)
_POWER_RANK = {Power.RUNNING: 3, Power.PAUSED: 2, Power.SAVED: 1}
"""The powers of a guest that still has its memory."""
_SINCE = "after the backup was taken"


@dataclass(frozen=True)
class _Copy:
    host: Host
    observed: ObservedState


def adopt_all(tx: Transaction, hosts: list[Host]) -> None:
    copies = defaultdict(list)
    for host in hosts:
        for observed in host.heartbeat.answer.vms if host.heartbeat.answer else ():
            copies[observed.vm].append(_Copy(host, observed))
    job_ids = set(tx.session.scalars(select(Vm.job_id).join(Booking)))
    for batch in in_batches(copies):
        job_ids.update(tx.session.scalars(select(Vm.job_id).where(Vm.id.in_(IDS)), batch))
    for job_id in sorted(job_ids):
        job = tx.session.get_one(Job, job_id, options=WITH_ITS_VMS)
        if job.zone is None:
            wanted = [vm for vm in job.vms if vm.state is not State.CANCELLED]
            _adopt(tx, job, {vm: _true_copy(tx, vm, copies[vm.id]) for vm in wanted})


def _true_copy(tx: Transaction, vm: Vm, copies: list[_Copy]) -> _Copy | None:
    """An interrupted move leaves two copies. The other becomes a stray."""
    if vm.has_booted:  # a folder without its disk is no copy of it
        copies = [copy for copy in copies if not copy.observed.is_partial]
    if vm.host and vm.booking_on(vm.host) and not _was_being_destroyed(vm):
        home = tx.host(vm.host)
        if home.health is HostState.FENCED and home.heartbeat.answer is None:
            power = Power.SAVED if vm.state is State.SUSPENDED else Power.OFF
            copies = [*copies, _Copy(home, ObservedState(vm.id, power))]

    def rank(copy: _Copy) -> tuple[int, bool, bool, bool]:
        observed, is_fenced = copy.observed, copy.host.health is HostState.FENCED
        power_rank = 0 if is_fenced else _POWER_RANK.get(observed.power, 0)
        has_run_there = observed.has_domain or observed.power in (Power.CRASHED, Power.SAVED)
        return power_rank, has_run_there, not observed.is_partial, copy.host.name == vm.host

    return max(copies, key=rank, default=None)


def _adopt(tx: Transaction, job: Job, found: dict[Vm, _Copy | None]) -> None:
    powers = {copy.observed.power for copy in found.values() if copy}
    may_requeue = not powers and (_had_never_run(job) or (job.spec.requeue and not job.spec.keep))
    lost = []
    for vm, copy in found.items():
        if copy is None:
            _adopt_absence(tx, vm, may_requeue=may_requeue)
        elif copy.host.health is HostState.FENCED and _was_in_memory(vm, copy):
            _book_copy(tx, vm, copy, State.RUNNING)
            lost.append(vm)
        elif copy.observed.power in _POWER_RANK:
            _adopt_guest(tx, vm, copy)
        else:
            _adopt_disks(tx, vm, copy, has_started=not powers.isdisjoint(_POWER_RANK))
    if powers:
        job.slot = None
    if job.ended_vms_with_disks and job.disk_expires_at is None:
        job.disk_expires_at = tx.now + tx.settings.timing.disk_grace_s
    for vm in lost:
        if vm.state in ALIVE:
            guest_went_down(tx, vm, Power.CRASHED)
    if any(vm.state in ALIVE for vm in job.vms):
        gangs.resume_in_place(tx, job)  # as after any suspension that only some VMs completed
    tx.changed_jobs.add(job)  # its host may have been fenced, which left it `unknown`


def _had_never_run(job: Job) -> bool:
    """Whether, in the backup, the job had not finished its first start."""
    return job.started_at is None and any(
        not vm.has_disks and vm.state not in DOWN and vm.target_state in (None, State.QUEUED)
        for vm in job.vms
    )


def _was_in_memory(vm: Vm, copy: _Copy) -> bool:
    if copy.host.heartbeat.answer is None:
        return vm.state in ON_HOST
    return copy.observed.power in IN_MEMORY


def _was_being_destroyed(vm: Vm) -> bool:
    return vm.state is State.STOPPING and vm.target_state is State.CANCELLED


def _adopt_guest(tx: Transaction, vm: Vm, copy: _Copy) -> None:
    state = IN_MEMORY.get(copy.observed.power, State.SUSPENDED)
    if state in ALIVE:
        jobs.set_stop_reason(vm.job, None)
        results.forget_interruption(vm.job)
    elif vm.state not in (State.SUSPENDING, State.SUSPENDED, State.RESUMING):
        jobs.keep_suspended(vm.job, f"it was suspended {_SINCE}; `vmq resume` brings it back")
    _book_copy(tx, vm, copy, state)
    vm.has_disks, vm.may_be_unbuilt = True, False


def _adopt_disks(tx: Transaction, vm: Vm, copy: _Copy, *, has_started: bool) -> None:
    """The guest is down. Its disks stay, at least for the grace period.

    `has_started` means that another VM of its job has a guest.
    """
    job, state = vm.job, vm.state
    still_waits = vm.state in _WAITING_TO_BOOT and vm.has_disks and not has_started
    if not (still_waits or vm.state in DOWN):
        is_clean = job.started_at is not None and copy.observed.power is Power.OFF
        state = State.STOPPED if job.spec.keep else State.DONE if is_clean else State.FAILED
        jobs.set_stop_reason(job, f"its guest went down {_SINCE}")
        results.note_interruption(job, Result.LOST)
    _book_copy(tx, vm, copy, state)
    if not vm.has_disks:
        vm.has_disks = vm.may_be_unbuilt = True
    if copy.observed.has_domain and not still_waits:
        CleanUp(state, keep_disks=True).begin(tx, vm)


def _adopt_absence(tx: Transaction, vm: Vm, *, may_requeue: bool) -> None:
    """No host has the VM."""
    job = vm.job
    vms.forget_disks(tx, vm)
    if vm.state in ENDED:
        vms.force_state(vm, vm.state)
    elif _was_being_destroyed(vm):
        vms.force_state(vm, State.CANCELLED)
    elif may_requeue:
        vms.force_state(vm, State.QUEUED)
        vm.host = None
        clock.reset(job)
    else:
        vms.force_state(vm, State.DONE if job.started_at else State.FAILED)
        jobs.set_stop_reason(job, f"no host has it: it ended or was destroyed {_SINCE}")
        results.note_interruption(job, Result.LOST)


def _book_copy(tx: Transaction, vm: Vm, copy: _Copy, state: State) -> None:
    host, observed = copy.host, copy.observed
    is_suspended = state is State.SUSPENDED
    if state in ALIVE and observed.has_domain:  # it may have been resized since the backup
        jobs.set_size(vm.job, cpus=observed.cpus, memory_mib=observed.memory_mib)
    # A suspended VM has its CPUs and memory freed when its job is reconciled, if all of it is.
    bookings.book(tx, vm, host.name, active=state in ALIVE or is_suspended, saved=is_suspended)
    for booking in list(vm.bookings):
        booking.serial, booking.unconfirmed = host.heartbeat.serial, host.health is HostState.FENCED
        if booking.host != host.name:
            bookings.free_all(tx, vm, booking.host)
    vms.force_state(vm, state)
    vms.set_home(vm, host.name)
    vm.addresses, vm.hardware = observed.addresses, observed.hardware or vm.hardware
    vm.pci_functions = observed.pci_functions or None
