"""Fits the platform that a VM asks for to what this host has."""

from dataclasses import replace

from vmq.model.errors import Refused
from vmq.model.hosts import Feature
from vmq.model.vms import Hardware
from vmq_workers.steps.context import StepContext
from vmq_workers.virt.hypervisor import Node, UefiBuild


def with_platform(ctx: StepContext, node: Node, hardware: Hardware) -> Hardware:
    """Complete the host's own choice of hardware, for a VM's first start."""
    hardware = replace(hardware, platform=ctx.vm.platform)
    if not ctx.vm.platform.is_uefi:
        return hardware
    build = uefi_build(ctx, node)
    return replace(hardware, machine=node.q35_machine, loader=build.loader, smm=build.needs_smm)


def check_platform(ctx: StepContext, node: Node) -> None:
    if ctx.vm.platform.is_uefi:
        uefi_build(ctx, node)
    if ctx.vm.platform.tpm and Feature.TPM not in node.capabilities.features:
        raise Refused(f"{ctx.order.host} lacks swtpm, for the TPM that {ctx.vm.name} needs")


def uefi_build(ctx: StepContext, node: Node) -> UefiBuild:
    """The one that the VM had before, or else the host's best."""
    is_secure = ctx.vm.platform.secure_boot
    loader = ctx.vm.hardware.loader if ctx.vm.hardware else None
    for build in node.uefi_builds:
        if build.has_secure_boot == is_secure and loader in (None, build.loader):
            return build
    what = f"firmware {loader}" if loader else f"{'Secure Boot' if is_secure else 'UEFI'} firmware"
    raise Refused(f"{ctx.order.host} lacks the {what} that {ctx.vm.name} needs")
