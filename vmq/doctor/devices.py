"""Checks that a worker can pass through the PCI devices that its settings name."""

from collections import Counter
from collections.abc import Iterator

from vmq.model.views.health import Finding, ok, problem
from vmq.settings.worker import WorkerSettings
from vmq_workers.devices.selection import select_devices
from vmq_workers.ports import PciBus


def check_devices(settings: WorkerSettings, bus: PciBus) -> Iterator[Finding]:
    if not settings.devices:
        return
    usable: Counter[str] = Counter()
    for device in select_devices(settings, bus.functions()):
        if device.problem:
            cause, _, remedy = device.problem.partition("; ")
            yield problem("devices", f"{device.kind} {device.address}: {cause}", remedy)
        else:
            usable[device.kind] += 1
    if usable:
        counts = ", ".join(f"{count} {kind}" for kind, count in usable.items())
        yield ok("devices", f"the IOMMU is on, and vfio-pci has {counts}")
