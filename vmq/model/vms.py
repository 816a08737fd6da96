"""Everything that a host must know to build one VM."""

from dataclasses import dataclass, field
from enum import StrEnum

from vmq.model.commands import Command


class ImageFormat(StrEnum):
    RAW = "raw"
    QCOW2 = "qcow2"


@dataclass(frozen=True, slots=True)
class ImageRef:
    sha256: str
    format: ImageFormat
    size_bytes: int


class NetworkKind(StrEnum):
    USER = "user"
    BRIDGE = "bridge"
    LIBVIRT = "libvirt"


@dataclass(frozen=True, slots=True)
class Interface:
    network: str
    kind: NetworkKind
    source: str | None
    """The bridge or the libvirt network."""
    mac: str


@dataclass(frozen=True, slots=True)
class Hardware:
    """Fixed at a VM's first start, since saved memory means nothing on other hardware."""

    accel: str
    cpu_model: str
    machine: str


@dataclass(frozen=True, slots=True, kw_only=True)
class VmSpec:
    id: str
    """A UUID, which is also the domain's."""
    name: str
    job_id: int
    project: str
    user: str
    arch: str
    cpus: int
    memory_mib: int
    image: ImageRef
    disk_mib: int
    data_disks_mib: tuple[int, ...] = ()
    interfaces: tuple[Interface, ...] = ()
    cdrom: ImageRef | None = None
    user_data: str | None = field(default=None, repr=False)
    user_data_base64: bool = False
    ssh_keys: tuple[str, ...] = ()
    vnc: bool = False
    devices: dict[str, int] = field(default_factory=dict, hash=False)
    hardware: Hardware | None = None
    command: Command | None = field(default=None, repr=False)


class GuestPort(StrEnum):
    """Where a tunnel into a guest leads."""

    CONSOLE = "console"
    SSH = "ssh"


Door = GuestPort
"""The name under which it was released."""
