"""Chooses the hardware that a guest gets on this host."""

from vmq.model.errors import Refused
from vmq.model.vms import Hardware
from vmq_workers.steps import cpus, platforms
from vmq_workers.steps.context import StepContext


def choose_hardware(ctx: StepContext, *, is_boot: bool = False) -> Hardware:
    """What the VM had before, which this host must then have, or else the host's own choice."""
    node = ctx.hypervisor.node()
    platforms.check_platform(ctx, node)
    hardware = ctx.vm.hardware or platforms.with_platform(ctx, node, node.hardware)
    offered = node.capabilities
    for what, wanted, available in (
        ("architecture", ctx.vm.arch, (offered.arch,)),
        ("accelerator", hardware.accel, (offered.accel,)),
        ("machine type", hardware.machine, offered.machines),
    ):
        if wanted not in available:
            raise Refused(f"{ctx.order.host} lacks the {what} {wanted} that {ctx.vm.name} needs")
    if is_boot:
        hardware = cpus.for_boot(ctx, node, hardware)
    cpus.require_cpu(ctx, node, hardware)
    return hardware
