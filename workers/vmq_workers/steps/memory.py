"""Suspend and resume.

A guest never runs while it has a memory file: it is restored paused, and unpaused only when the
file is gone. So after any crash, a memory file still matches its disks.
"""

from pathlib import Path

from vmq.messaging.reports import Power, Result
from vmq.model.errors import Refused
from vmq_workers.layout import partial_path
from vmq_workers.steps import disks, hooks
from vmq_workers.steps.context import StepContext, deferring_on_error
from vmq_workers.steps.hardware import choose_hardware
from vmq_workers.steps.registry import step
from vmq_workers.virt.hypervisor import DomainState, HypervisorError


@step
def save_memory(ctx: StepContext) -> Result:
    ctx.require_share()
    duration_s = None
    if ctx.state() is DomainState.RUNNING:
        disks.discard_memory(ctx)  # there is one only if someone else unpaused the guest
    if not ctx.files.exists(ctx.paths.memory):
        with ctx.host.transfers.hold(is_under_way=ctx.record.leaving):
            duration_s = _save(ctx)
    ctx.files.sync(ctx.paths.disks)
    ctx.update_record(power=Power.SAVED)
    take_out_of_memory(ctx)
    hooks.after_destroy(ctx, moving=True)
    return Result(duration_s=duration_s)


@step
def restore_memory(ctx: StepContext) -> Result:
    ctx.require_share()
    duration_s = None
    is_restored = ctx.settled_state() in (DomainState.RUNNING, DomainState.PAUSED)
    if not is_restored and not ctx.files.exists(ctx.paths.memory):
        if ctx.record.attempted:
            return Result()  # it did resume, and has gone down since
        raise Refused(f"{ctx.vm.name} has no saved memory on {ctx.order.host}")
    try:
        if not is_restored:
            with ctx.host.transfers.hold():
                duration_s = _restore(ctx)
        ctx.attempt()
        _finish_restore(ctx, paused=False)
    except (HypervisorError, OSError):
        if ctx.files.exists(ctx.paths.memory):
            take_out_of_memory(ctx)
        raise
    return Result(duration_s=duration_s)


def take_out_of_memory(ctx: StepContext) -> None:
    """Remove the domain of a VM whose memory file is whole. Its guest cannot have run since."""
    if ctx.is_active():
        ctx.hypervisor.destroy(ctx.vm.id)
    if ctx.state() is not None:
        ctx.hypervisor.undefine(ctx.vm.id)


def _save(ctx: StepContext) -> float | None:
    clock, partial = ctx.host.ports.clock, partial_path(ctx.paths.memory)
    while ctx.state() is DomainState.IN_TRANSIT:  # as long as an earlier run's save takes
        ctx.wait()
    began, state = clock.monotonic(), ctx.state()
    is_new = state in (DomainState.RUNNING, DomainState.PAUSED)
    if is_new:
        _require_idle(ctx)
        ctx.update_record(leaving=True, power=_power(paused=state is DomainState.PAUSED))
        _write(ctx, partial)
    with deferring_on_error():
        is_whole = ctx.files.exists(partial) and ctx.hypervisor.is_whole_save(ctx.vm.id, partial)
    if not is_whole:
        ctx.files.remove(partial)
        raise Refused(f"{ctx.vm.name} went down before its memory was saved")
    _commit(ctx, partial)
    return clock.monotonic() - began if is_new else None


def _require_idle(ctx: StepContext) -> None:
    """The order rests on a heartbeat, and may have waited since."""
    if (span_s := ctx.order.details.if_idle_s) is not None:
        idle_s = ctx.host.activity.idle_s(ctx.vm.id)
        if idle_s is None or idle_s < span_s:
            raise Refused(f"{ctx.vm.name} is no longer known to be idle")


def _write(ctx: StepContext, partial: Path) -> None:
    try:
        ctx.files.write(partial, ())
        ctx.hypervisor.save(ctx.vm.id, partial)
    except (HypervisorError, OSError):
        if ctx.is_active():
            ctx.files.remove(partial)
            raise


def _commit(ctx: StepContext, partial: Path) -> None:
    try:
        for name in ctx.files.listing(ctx.paths.disks):
            ctx.files.sync(ctx.paths.disks / name)
        ctx.files.rename(partial, ctx.paths.memory)
    except OSError:
        # The file may not outlast a power cut, but the guest can still be restored from it.
        was_paused = ctx.record.power is Power.PAUSED
        ctx.hypervisor.restore_paused(ctx.vm, choose_hardware(ctx), ctx.paths, partial)
        _finish_restore(ctx, paused=was_paused)
        raise


def _restore(ctx: StepContext) -> float:
    clock = ctx.host.ports.clock
    hardware = choose_hardware(ctx)
    disks.require_all(ctx)
    disks.make_home(ctx)
    hooks.before_create(ctx)
    ctx.update_record(power=Power.SAVED, arriving=False)
    began = clock.monotonic()
    ctx.hypervisor.restore_paused(ctx.vm, hardware, ctx.paths, ctx.paths.memory)
    return clock.monotonic() - began


def _finish_restore(ctx: StepContext, *, paused: bool) -> None:
    ctx.hypervisor.persist(ctx.vm.id)
    disks.discard_memory(ctx)
    ctx.update_record(power=Power.PAUSED)
    if not paused and ctx.state() is DomainState.PAUSED:
        ctx.hypervisor.unpause(ctx.vm.id)
        ctx.update_record(power=Power.RUNNING)


def _power(*, paused: bool) -> Power:
    return Power.PAUSED if paused else Power.RUNNING
