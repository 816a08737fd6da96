"""libvirt's test driver, for load tests: domains that change state and run nothing."""

from dataclasses import replace
from pathlib import Path

from vmq.model.hosts import Capabilities
from vmq.model.vms import Hardware, VmSpec
from vmq_workers.storage.layout import Places
from vmq_workers.virt.hypervisor import Census, Counters, Migration, Node
from vmq_workers.virt.probing import dotted
from vmq_workers.virt.qemu import Qemu

_HARDWARE = Hardware(accel="test", cpu_model="test", machine="test")


class TestDriver(Qemu):
    """Stands in for the calls that the driver lacks. It has no migration and no monitor."""

    _ARCH = "i686"

    def node(self) -> Node:
        with self._connection.use() as link:
            _, memory_mib, cpus, *_ = link.getInfo()
            version = dotted(link.getLibVersion())
        capabilities = Capabilities(
            accel=_HARDWARE.accel,
            libvirt_version=version,
            cpu_models=(_HARDWARE.cpu_model,),
            machines=(_HARDWARE.machine,),
        )
        return Node(cpus, memory_mib, capabilities, _HARDWARE)

    def census(self) -> Census:
        """The driver's sample domain takes nothing."""
        return replace(super().census(), foreign_cpus=0, foreign_memory_mib=0)

    def counters(self) -> dict[str, Counters]:
        return {}

    def is_whole_save(self, vm: str, path: Path) -> bool:
        return vm.encode() in path.read_bytes()

    def restore_paused(self, vm: VmSpec, hardware: Hardware, places: Places, path: Path) -> None:
        with self._connection.use() as link:
            link.restore(str(path))
        self.pause(vm.id)

    def migration(self, vm: str) -> Migration:
        return Migration(is_active=False, error="libvirt's test driver cannot migrate")
