"""Reboot, reset, pause and unpause."""

from vmq_workers.steps import disks
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.registry import step
from vmq_workers.virt.hypervisor import DomainState


@step
def reboot(ctx: StepContext) -> None:
    ctx.require(DomainState.RUNNING)
    ctx.attempt_once()
    ctx.hypervisor.reboot(ctx.vm.id)


@step
def reset(ctx: StepContext) -> None:
    ctx.require_alive()
    ctx.attempt_once()
    ctx.hypervisor.reset(ctx.vm.id)


@step
def pause(ctx: StepContext) -> None:
    if ctx.require_alive() is DomainState.RUNNING:
        ctx.hypervisor.pause(ctx.vm.id)


@step
def unpause(ctx: StepContext) -> None:
    if ctx.require_alive() is DomainState.PAUSED:
        disks.discard_memory(ctx)
        ctx.hypervisor.unpause(ctx.vm.id)
