"""Suspend and resume.

A guest never runs while it has a memory file: it is restored paused, and let go only when the file
is gone. So whatever dies and when, a memory file always fits its disks.
"""

from pathlib import Path

from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.starting import choose_hardware
from vmq_workers.steps.task import Task, finding_out
from vmq_workers.storage.layout import partial
from vmq_workers.virt.hypervisor import DomainState, HypervisorError


def save_memory(task: Task) -> Result:
    duration_s = None
    if task.state() is DomainState.RUNNING:
        disks.discard_memory(task)  # there is one only if someone else let the guest go
    if not task.files.exists(task.places.memory):
        duration_s = _save(task)
    task.files.sync(task.places.disks)
    task.note(power=Power.SAVED)
    take_out_of_memory(task)
    hooks.after_destroy(task, moving=True)
    return Result(duration_s=duration_s)


def restore_memory(task: Task) -> Result:
    duration_s = None
    is_restored = task.settled_state() in (DomainState.RUNNING, DomainState.PAUSED)
    if not is_restored and not task.files.exists(task.places.memory):
        if task.record.attempted:
            return Result()  # it did resume, and has gone down since
        raise Refused(f"{task.vm.name} has no saved memory on {task.order.host}")
    try:
        if not is_restored:
            duration_s = _restore(task)
        task.attempt()
        _let_go(task, paused=False)
    except (HypervisorError, OSError):
        if task.files.exists(task.places.memory):
            take_out_of_memory(task)
        raise
    return Result(duration_s=duration_s)


def take_out_of_memory(task: Task) -> None:
    """Remove the domain of a VM whose memory file is whole. Its guest cannot have run since."""
    if task.is_active():
        task.hypervisor.destroy(task.vm.id)
    if task.state() is not None:
        task.hypervisor.undefine(task.vm.id)


def _save(task: Task) -> float | None:
    clock, draft = task.host.ports.clock, partial(task.places.memory)
    while task.state() is DomainState.IN_TRANSIT:  # as long as an earlier run's save takes
        task.wait()
    began, state = clock.monotonic(), task.state()
    is_new = state in (DomainState.RUNNING, DomainState.PAUSED)
    if is_new:
        task.note(leaving=True, power=_power(paused=state is DomainState.PAUSED))
        _write(task, draft)
    with finding_out():
        is_whole = task.files.exists(draft) and task.hypervisor.is_whole_save(task.vm.id, draft)
    if not is_whole:
        task.files.remove(draft)
        raise Refused(f"{task.vm.name} went down before its memory was saved")
    _commit(task, draft)
    return clock.monotonic() - began if is_new else None


def _write(task: Task, draft: Path) -> None:
    try:
        task.files.write(draft, ())
        task.hypervisor.save(task.vm.id, draft)
    except (HypervisorError, OSError):
        if task.is_active():
            task.files.remove(draft)
            raise


def _commit(task: Task, draft: Path) -> None:
    try:
        for name in task.files.listing(task.places.disks):
            task.files.sync(task.places.disks / name)
        task.files.rename(draft, task.places.memory)
    except OSError:
        # The file may not outlast a power cut, but it can still give the guest back.
        was_paused = task.record.power is Power.PAUSED
        task.hypervisor.restore_paused(task.vm, choose_hardware(task), task.places, draft)
        _let_go(task, paused=was_paused)
        raise


def _restore(task: Task) -> float:
    clock = task.host.ports.clock
    hardware = choose_hardware(task)
    disks.require_all(task)
    disks.make_home(task)
    hooks.before_create(task)
    task.note(power=Power.SAVED, arriving=False)
    began = clock.monotonic()
    task.hypervisor.restore_paused(task.vm, hardware, task.places, task.places.memory)
    return clock.monotonic() - began


def _let_go(task: Task, *, paused: bool) -> None:
    task.hypervisor.persist(task.vm.id)
    disks.discard_memory(task)
    task.note(power=Power.PAUSED)
    if not paused and task.state() is DomainState.PAUSED:
        task.hypervisor.unpause(task.vm.id)
        task.note(power=Power.RUNNING)


def _power(*, paused: bool) -> Power:
    return Power.PAUSED if paused else Power.RUNNING
