"""Power off, remove the domain, remove the files."""

from collections.abc import Iterator
from contextlib import contextmanager

from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq_workers.layout import partial_path
from vmq_workers.steps import clones, disks, hooks, tpm
from vmq_workers.steps.context import Deferred, StepContext
from vmq_workers.steps.migration import end_migration
from vmq_workers.steps.registry import step
from vmq_workers.virt.hypervisor import DomainState, HypervisorError

_COMMANDS_SHARE_OF_GRACE = 0.5
"""The rest is for sending its results and powering off."""


@step
def power_off(ctx: StepContext) -> None:
    state = ctx.state()
    if state is None or not state.is_active:
        if ctx.record.leaving:
            ctx.update_record(power=Power.OFF)
        return
    if ctx.order.details.force:
        _force_off(ctx)
        return
    with _unless_down(ctx):
        if state is DomainState.PAUSED:
            disks.discard_memory(ctx)
            ctx.hypervisor.unpause(ctx.vm.id)
        if state is not DomainState.IN_TRANSIT and not _stop_command(ctx):
            ctx.hypervisor.press_power_button(ctx.vm.id)
        raise Deferred


@step
def remove_domain(ctx: StepContext) -> None:
    ctx.host.observer.observe(ctx.vm.id)  # how the guest ended is lost with its domain
    _drop_domain(ctx)
    # On shared storage another host may be cloning it by now. Any start there discards it too.
    if ctx.order.action == Action.RELEASE and ctx.paths.disks == ctx.paths.home:
        clones.discard_unready(ctx)
    if not ctx.files.exists(ctx.paths.home):
        ctx.update_record(images=(), template=None)
    elif ctx.order.action == Action.RELEASE:
        hooks.after_destroy(ctx, moving=True)


@step
def remove_files(ctx: StepContext) -> None:
    details, paths = ctx.order.details, ctx.paths
    # A VM with no home here, as after a start that found no share, need not wait for the share.
    if ctx.files.exists(paths.home) and (details.everywhere or not details.shared_storage):
        ctx.require_share()  # or the disks would stay there, and nothing would name them
    if details.everywhere and paths.disks != paths.home:
        ctx.files.remove(paths.disks)
    # Otherwise disks in a shared folder are deleted only if the VM has a home folder here.
    if ctx.files.exists(paths.home):
        hooks.after_destroy(ctx, moving=details.moving or details.shared_storage)
        if not details.shared_storage:
            ctx.files.remove(paths.disks)
        tpm.discard(ctx)  # while the home folder still shows that the VM is here
        ctx.files.remove(paths.home)
    _drop_domain(ctx)  # a migration can begin to arrive for as long as there are files
    tpm.discard(ctx)
    ctx.update_record(power=Power.ABSENT, cause=None, boot=None, images=(), template=None)


def _stop_command(ctx: StepContext) -> bool:
    """The power button would end the script that sends the command's results, too."""
    within_s = ctx.order.details.grace_s * _COMMANDS_SHARE_OF_GRACE
    return ctx.vm.command is not None and ctx.hypervisor.stop_command(ctx.vm.id, within_s)


def _drop_domain(ctx: StepContext) -> None:
    while (state := ctx.state()) is not None:
        if state.is_active:
            _force_off(ctx)
        else:
            ctx.files.remove(partial_path(ctx.paths.memory))
            ctx.hypervisor.undefine(ctx.vm.id)
    if ctx.record.leaving:
        ctx.update_record(power=Power.OFF)
    ctx.update_record(arriving=False, leaving=False)


def _force_off(ctx: StepContext) -> None:
    ctx.update_record(leaving=True)
    end_migration(ctx)
    with _unless_down(ctx):
        ctx.hypervisor.destroy(ctx.vm.id)
    ctx.update_record(power=Power.OFF)


@contextmanager
def _unless_down(ctx: StepContext) -> Iterator[None]:
    """Ignore a call's failure if the guest has gone down anyway, which was the aim."""
    try:
        yield
    except HypervisorError:
        if (state := ctx.settled_state()) and state.is_active:
            raise
