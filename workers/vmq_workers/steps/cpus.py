"""Which CPU a guest gets on this host, and whether the host can give it the one that it has."""

from dataclasses import replace

from vmq.model.cpus import name_features
from vmq.model.errors import Refused
from vmq.model.hosts import Capabilities, Feature
from vmq.model.vms import Hardware
from vmq_workers.steps.context import StepContext
from vmq_workers.virt.hypervisor import Node


def for_boot(ctx: StepContext, node: Node, hardware: Hardware) -> Hardware:
    """A guest that boots can take another CPU, as it must if an update has changed its host's."""
    offered = node.capabilities
    if ctx.vm.host_cpu:
        if offered.cpu is None or Feature.HOST_CPU not in offered.features:
            raise Refused(f"{ctx.order.host} does not offer its whole CPU, as {ctx.vm.name} needs")
        return replace(hardware, cpu_model=offered.cpu.model, cpu=offered.cpu.whole)
    if hardware.cpu and _lacking(offered, hardware):
        return replace(hardware, cpu_model=node.hardware.cpu_model, cpu=node.hardware.cpu)
    return hardware


def require_cpu(ctx: StepContext, node: Node, hardware: Hardware) -> None:
    if lacking := _lacking(node.capabilities, hardware):
        raise Refused(f"{ctx.order.host} lacks the {lacking} that {ctx.vm.name} needs")


def _lacking(offered: Capabilities, hardware: Hardware) -> str | None:
    """The planner asks more of a whole CPU, but a host may have gained features since a save."""
    cpu, host, model = hardware.cpu, offered.cpu, f"CPU model {hardware.cpu_model}"
    if cpu is None:
        return None if hardware.cpu_model in offered.cpu_models else model
    if host is None or hardware.cpu_model not in host.known_models:
        return model
    if cpu.vendor != host.vendor:
        return f"CPU vendor {cpu.vendor}"
    missing = cpu.feature_set.difference(host.features)
    return name_features(missing) if missing else None
