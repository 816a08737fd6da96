"""Says whether new guests get a CPU that present systems can boot on."""

from vmq.model.cpus import HostCpu, level_of
from vmq.model.views.health import Finding, ok, warning

_WANTED_LEVEL = 3


def check_cpu(cpu: HostCpu) -> Finding:
    level = level_of(cpu.default_features)
    text = f"new guests get {cpu.default_model}, which is x86-64-v{level}"
    if level >= _WANTED_LEVEL:
        return ok("cpu", text)
    text += f"; RHEL 10, and programs built for x86-64-v{_WANTED_LEVEL}, will not run"
    if level_of(cpu.features) >= _WANTED_LEVEL:
        return warning("cpu", text, 'set libvirt.cpu_model to a newer model, or to "host-model"')
    remedy = f"the host has no better; give such jobs --where 'cpu_level >= {_WANTED_LEVEL}'"
    return warning("cpu", text, remedy)
