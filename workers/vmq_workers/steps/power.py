"""Reboot, reset, pause and unpause."""

from vmq.messaging.reports import Cause
from vmq.model.errors import Refused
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
    elif cause := ctx.host.stalls.cause_of(ctx.vm.id):  # and so it would not stay paused
        raise _stalled(ctx, cause)


@step
def unpause(ctx: StepContext) -> None:
    if ctx.require_alive() is DomainState.RUNNING:
        return
    disks.discard_memory(ctx)
    if not ctx.host.stalls.cause_of(ctx.vm.id):
        ctx.hypervisor.unpause(ctx.vm.id)
    elif cause := ctx.host.stalls.retry(ctx.vm.id):
        raise _stalled(ctx, cause)


def _stalled(ctx: StepContext, cause: Cause) -> Refused:
    fault = "is full" if cause is Cause.NO_SPACE else "gives I/O errors"
    return Refused(
        f"the disk of {ctx.order.host} {fault}; {ctx.vm.name} goes on by itself once that is over"
    )
