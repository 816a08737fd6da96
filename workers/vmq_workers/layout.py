"""The paths of a host's files. `docs/hosts.md` shows the tree."""

import re
import uuid
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from vmq.messaging.transfers import CONSOLE
from vmq.model.vms import ImageFormat, ImageRef, VmSpec
from vmq.settings.worker import WorkerSettings

BASE = "base"
MEMORY = "memory"
OVERLAY = "disk0.qcow2"
VARIABLES = "uefi-variables"
SEED = "seed.iso"
PARTIAL = ".partial"
SHARE_MARKER = ".vmq-share"
TEMPLATE_ID = re.compile(r"[0-9a-f]{12}")
VM_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def partial_path(path: Path) -> Path:
    """A file is written under this name, and renamed when it is complete."""
    return path.with_name(path.name + PARTIAL)


def disk_sizes_mib(vm: VmSpec) -> dict[str, int]:
    """By file name. The first is the overlay on the VM's image."""
    sizes_mib = (vm.disk_mib, *vm.data_disks_mib)
    return {f"disk{index}.qcow2": size_mib for index, size_mib in enumerate(sizes_mib)}


def base_files(vm: VmSpec) -> dict[str, str]:
    """For each disk of a warm VM, the name of the file under it: its template's disk."""
    disks = disk_sizes_mib(vm) if vm.platform.warm else ()
    return {disk: disk.replace("disk", BASE) for disk in disks}


def lasting_files(vm: VmSpec) -> list[str]:
    """The names of the files that a VM has beside its disks, with theirs, from start to end."""
    variables = [VARIABLES] if vm.platform.is_uefi else []
    return [*base_files(vm).values(), *disk_sizes_mib(vm), *variables]


@dataclass(frozen=True, slots=True)
class ImageFile:
    path: Path
    format: ImageFormat


@dataclass(frozen=True, slots=True)
class VmPaths:
    """A VM's paths and VNC address: all in its domain's XML that differs from host to host.

    The field names are on the wire, in `MigrationTarget.places`.
    """

    home: Path
    disks: Path
    images: Path
    output: Path
    segment: str
    """How the names of the output files begin."""
    vnc_listen: str

    @property
    def overlay(self) -> Path:
        return self.disks / OVERLAY

    @property
    def memory(self) -> Path:
        return self.disks / MEMORY

    @property
    def variables(self) -> Path:
        return self.disks / VARIABLES

    @property
    def seed(self) -> Path:
        return self.home / SEED

    @property
    def build(self) -> Path:
        """The folder of the guest that is to become the VM's template."""
        return self.home / "template"

    @property
    def unready_marker(self) -> Path:
        """While it exists, the disks are those of a clone that has no identity yet."""
        return self.disks / "unready"

    def image(self, image: ImageRef) -> ImageFile:
        return ImageFile(self.images / image.sha256, image.format)

    def base(self, vm: VmSpec) -> ImageFile | None:
        """The image at the bottom of the VM's first disk."""
        return None if vm.has_blank_disk else self.image(vm.image)

    def under(self, vm: VmSpec, name: str) -> ImageFile | None:
        """The backing file of one of the VM's disks or base files. A base's path is relative."""
        bases = base_files(vm)
        if name in bases:
            return ImageFile(Path(bases[name]), ImageFormat.QCOW2)
        is_lowest = name == bases.get(OVERLAY, OVERLAY)
        return self.base(vm) if is_lowest else None

    def log(self, stream: str = CONSOLE) -> Path:
        return self.output / f"{self.segment}.{stream}.log"

    def to_text(self) -> dict[str, str]:
        return {field.name: str(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_text(cls, text: dict[str, str]) -> Self:
        return cls(
            home=Path(text["home"]),
            disks=Path(text["disks"]),
            images=Path(text["images"]),
            output=Path(text["output"]),
            segment=text["segment"],
            vnc_listen=text["vnc_listen"],
        )


class Layout:
    def __init__(self, settings: WorkerSettings) -> None:
        state_dir, shared = settings.state_dir.absolute(), settings.shared_storage
        self.images = state_dir / "images"
        self.templates = state_dir / "templates"
        self.output = state_dir / "output"
        self.homes = state_dir / "vms"
        """A VM is on this host if it has a folder here, wherever its disks lie."""
        self.disks = shared.dir.absolute() if shared else self.homes
        self.self_test_vm = str(uuid.uuid5(uuid.NAMESPACE_URL, f"vmq:self-test:{settings.name}"))
        """The id of the guest with which this host tests itself, and which it does not report."""
        self._vnc_listen = settings.libvirt.vnc_listen

    def paths(self, vm: str, number: int) -> VmPaths:
        """`number` is that of the order that brings the guest into memory."""
        home, disks, segment = self.homes / vm, self.disks / vm, f"{vm}.{number}"
        return VmPaths(home, disks, self.images, self.output, segment, self._vnc_listen)
