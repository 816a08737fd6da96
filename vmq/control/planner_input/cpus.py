"""Describes the CPUs of hosts and VMs in the planner's terms."""

from collections.abc import Iterable
from functools import reduce

from vmq.model.cpus import level_of
from vmq.model.hosts import Capabilities, Feature, Trait
from vmq.model.vms import Hardware


def cpu_needs(hardware: Hardware) -> list[str]:
    """All but the features, which `cpu_features` gives."""
    cpu, model = hardware.cpu, hardware.cpu_model
    if cpu is None:
        return [_usable(model)]
    if cpu.identity:
        return [_identical(model, cpu.identity)]
    return [_made_by(cpu.vendor), _known(model)]


def cpu_features(hardware: Iterable[Hardware | None]) -> frozenset[str]:
    cpus = {fixed.cpu for fixed in hardware if fixed and fixed.cpu and not fixed.cpu.identity}
    return reduce(frozenset.union, [cpu.feature_set for cpu in cpus]) if cpus else frozenset()


def cpu_offers(offered: Capabilities) -> list[str]:
    offers = [_usable(model) for model in offered.cpu_models]
    if cpu := offered.cpu:
        offers += [_made_by(cpu.vendor), *map(_known, cpu.known_models)]
        if Feature.HOST_CPU in offered.features:
            offers.append(_identical(cpu.model, cpu.identity))
    return offers


def cpu_traits(offered: Capabilities) -> dict[str, Trait]:
    """What a new VM gets there, for `--where`."""
    if (cpu := offered.cpu) is None:
        return {}
    return {
        "cpu_model": cpu.default_model,
        "cpu_level": level_of(cpu.default_features),
        "cpu_features": cpu.default_features,
    }


def _usable(model: str) -> str:
    return f"CPU model {model}"


def _known(model: str) -> str:
    return f"a QEMU that knows the CPU model {model}"


def _made_by(vendor: str) -> str:
    return f"a CPU by {vendor}"


def _identical(model: str, identity: str) -> str:
    return f"the very same CPU ({model} {identity})"
