"""Gives each starting guest devices that no other has, and sets aside those that fail.

Nothing is stored: libvirt knows what each guest holds, and a restart of the worker gives a device
that was set aside another try.
"""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from vmq.model.devices import Device
from vmq.model.errors import VmqError
from vmq.model.vms import VmSpec
from vmq.settings.worker import WorkerSettings
from vmq_workers.devices.selection import select_devices
from vmq_workers.errors import describe
from vmq_workers.ports import Ports
from vmq_workers.virt.hypervisor import HypervisorError

_log = logging.getLogger(__name__)

_MEMORY_ERRORS = ("Cannot allocate memory", "memory listener initialization failed")
"""QEMU names a device when it cannot pin or map the guest's memory, though any would fail so."""
_QEMU_ARGUMENT = re.compile(r".* -device \S+: ")


class DevicesUnavailable(VmqError):
    def __init__(self, message: str, set_aside: Sequence[Device]) -> None:
        super().__init__(message)
        self.set_aside = tuple(set_aside)


class DevicePool:
    def __init__(self, settings: WorkerSettings, ports: Ports) -> None:
        self._settings = settings
        self._ports = ports
        self._choosing = threading.Lock()
        self._starting: dict[str, tuple[str, ...]] = {}
        """The functions of each guest that libvirt may not list as active yet."""
        self._failures: dict[str, str] = {}

    def devices(self) -> tuple[Device, ...]:
        if not self._settings.devices:
            return ()
        found = select_devices(self._settings, self._ports.pci_bus.functions())
        return tuple(
            replace(device, problem=device.problem or self._failures.get(device.address))
            for device in found
        )

    @contextmanager
    def claim(self, vm: VmSpec) -> Iterator[tuple[str, ...]]:
        """Give the functions for the guest that the block starts."""
        if not vm.devices:
            yield ()
            return
        with self._choosing:
            chosen = self._choose(vm)
            functions = tuple(function for device in chosen for function in device.functions)
            self._starting[vm.id] = functions
        try:
            yield functions
        except HypervisorError as error:
            if failed := self._set_aside(chosen, error):
                raise DevicesUnavailable(describe(error), failed) from None
            raise
        finally:
            del self._starting[vm.id]

    def _choose(self, vm: VmSpec) -> list[Device]:
        # In this order, so that a guest that has just started is seen in one place or the other.
        held = {function for each in self._starting.copy().values() for function in each}
        for domain in self._ports.hypervisor.list_domains().domains.values():
            held.update(domain.pci_functions if domain.state.is_active else ())
        chosen, devices = [], self.devices()
        for kind, count in vm.devices.items():
            of_kind = [device for device in devices if device.kind == kind]
            free = [
                each for each in of_kind if not each.problem and held.isdisjoint(each.functions)
            ]
            if len(free) < count:
                message = f"it needs {count} of device {kind}, and {len(free)} are free"
                raise DevicesUnavailable(message, [each for each in of_kind if each.problem])
            chosen += free[:count]
        return chosen

    def _set_aside(self, chosen: Sequence[Device], error: HypervisorError) -> list[Device]:
        failed = []
        for device in chosen:
            if cause := attach_failure(device, str(error)):
                problem = f"it failed to attach ({cause}); restart the worker to try it again"
                _log.error("device %s is set aside: %s", device.address, problem)
                self._failures[device.address] = problem
                failed.append(replace(device, problem=problem))
        return failed


def attach_failure(device: Device, error: str) -> str | None:
    """What a failed start's error holds against the device, which libvirt and QEMU name."""
    if any(text in error for text in _MEMORY_ERRORS):
        return None
    for line in reversed(error.splitlines()):  # QEMU's log, which ends with what stopped it
        if "warning: " not in line and any(function in line for function in device.functions):
            return describe(HypervisorError(_QEMU_ARGUMENT.sub("", line)))
    return None
