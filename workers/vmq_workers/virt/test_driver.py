"""libvirt's test driver, for load tests: domains that change state and run nothing.

So that a job can end by itself, a domain that is given the command `exit N` answers as a guest
would whose command ends at once.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import libvirt

from vmq.model.commands import STATUS, STREAMS
from vmq.model.hosts import Capabilities
from vmq.model.vms import Hardware, VmSpec
from vmq.settings.worker import Libvirt
from vmq_workers.layout import VmPaths
from vmq_workers.virt.connection import Connection
from vmq_workers.virt.hypervisor import Counters, DomainList, Migration, Node
from vmq_workers.virt.probing import dotted
from vmq_workers.virt.qemu import Qemu

_HARDWARE = Hardware(accel="test", cpu_model="test", machine="test")
_EXIT = re.compile(r"exit \d{1,3}", re.ASCII)


class TestDriver(Qemu):
    """Stands in for the calls that the driver lacks. It has no migration and no monitor."""

    _ARCH = "i686"
    _UNDEFINE = libvirt.VIR_DOMAIN_UNDEFINE_MANAGED_SAVE

    def __init__(
        self, settings: Libvirt, on_changed: Callable[[str], None], on_lost: Callable[[], None]
    ) -> None:
        super().__init__(settings, on_changed, on_lost)
        self._exits: dict[str, tuple[str, VmPaths]] = {}

    def node(self) -> Node:
        with self._connection.use() as conn:
            _, memory_mib, cpus, *_ = conn.getInfo()
            version = dotted(conn.getLibVersion())
        capabilities = Capabilities(
            accel=_HARDWARE.accel,
            libvirt_version=version,
            cpu_models=(_HARDWARE.cpu_model,),
            machines=(_HARDWARE.machine,),
        )
        return Node(cpus, memory_mib, capabilities, _HARDWARE)

    def list_domains(self) -> DomainList:
        """The driver's sample domain takes nothing."""
        return replace(super().list_domains(), foreign_cpus=0, foreign_memory_mib=0)

    def counters(self) -> dict[str, Counters]:
        return {}

    def define(
        self, vm: VmSpec, hardware: Hardware, paths: VmPaths, pci_functions: Sequence[str] = ()
    ) -> None:
        super().define(vm, hardware, paths, pci_functions)
        is_first_boot = vm.hardware is None
        if is_first_boot and vm.command and _EXIT.fullmatch(line := " ".join(vm.command.argv)):
            self._exits[vm.id] = line, paths

    def start(self, vm: str) -> None:
        super().start(vm)
        if vm in self._exits:
            _write_output(*self._exits.pop(vm))
            self.press_power_button(vm)

    def is_whole_save(self, vm: str, path: Path) -> bool:
        return vm.encode() in path.read_bytes()

    def restore_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, path: Path) -> None:
        with self._connection.use() as conn:
            conn.restore(str(path))
        self.pause(vm.id)

    def can_clone(self, memory: Path) -> bool:
        return False

    def migration(self, vm: str) -> Migration:
        return Migration(is_active=False, error="libvirt's test driver cannot migrate")

    def _new_connection(self) -> Connection:
        """A second connection to a node's file would have domains of its own."""
        return self._connection


def _write_output(exit_line: str, paths: VmPaths) -> None:
    """All the files that QEMU would make, so that a load test has them to ship and to remove."""
    paths.log().write_text(f"libvirt's test driver ends the command with {exit_line}\n")
    for stream in STREAMS:
        paths.log(stream).write_text(f"started\n{exit_line}\n" if stream == STATUS else "")
