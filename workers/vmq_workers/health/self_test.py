"""Starts a guest that runs nothing, to tell a fault of the host from a fault of one job."""

from dataclasses import replace

from vmq.model.units import MIB
from vmq.model.vms import ImageFormat, ImageRef, VmSpec
from vmq_workers.layout import PARTIAL, Layout
from vmq_workers.ports import Ports

_NAME = "self-test"
_IMAGE = ImageRef("blank", ImageFormat.RAW, MIB // 16)


class SelfTest:
    """It makes the calls that any start makes, but calls no hook and needs no network."""

    def __init__(self, ports: Ports, layout: Layout) -> None:
        self._ports = ports
        self._id = layout.self_test_vm
        paths = layout.paths(self._id, 0)
        self._paths = replace(paths, images=paths.home)  # in the cache, it could be evicted
        self._download = layout.images / f"{_NAME}{PARTIAL}"

    def run(self) -> None:
        """Raises what the host raises: `VmqError` or `OSError`."""
        self.clean_up()
        try:
            self._start()
        finally:
            self.clean_up()

    def has_left_files(self) -> bool:
        return self._ports.files.exists(self._paths.home)

    def clean_up(self) -> None:
        """The home folder goes last, as the sign that anything is left."""
        hypervisor, paths = self._ports.hypervisor, self._paths
        while domain := hypervisor.domain(self._id):
            (hypervisor.destroy if domain.state.is_active else hypervisor.undefine)(self._id)
        for path in (self._download, paths.disks, paths.home):
            if self._ports.files.exists(path):
                self._ports.files.remove(path)

    def _start(self) -> None:
        files, tool, hypervisor = self._ports.files, self._ports.disk_tool, self._ports.hypervisor
        node, paths = hypervisor.node(), self._paths
        vm = VmSpec(
            id=self._id,
            name=_NAME,
            job_id=0,
            project="",
            user="",
            arch=node.capabilities.arch,
            cpus=1,
            memory_mib=4,
            image=_IMAGE,
            disk_mib=1,
        )
        base = paths.image(_IMAGE)
        for folder in (paths.home, paths.disks):
            files.make_folder(folder)
        for path in (self._download, base.path, paths.overlay, paths.seed):
            files.write(path, [bytes(_IMAGE.size_bytes)])
        tool.create(paths.overlay, vm.disk_mib, base)
        tool.rebase(paths.overlay, base)  # `create` may answer from memory, without qemu-img
        hypervisor.define(vm, node.hardware, paths)
        hypervisor.start(vm.id)
