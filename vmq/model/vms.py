"""Everything that a host must know to build one VM."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from vmq.model.commands import Command
from vmq.model.cpus import Cpu
from vmq.model.data import DataKind
from vmq.model.platforms import PLAIN, Platform


class ImageFormat(StrEnum):
    RAW = "raw"
    QCOW2 = "qcow2"


@dataclass(frozen=True, slots=True)
class ImageRef:
    sha256: str
    format: ImageFormat
    size_bytes: int


@dataclass(frozen=True, slots=True)
class InputSource:
    job: int
    path: str
    reader: str | None = None
    """The user who must still be allowed to read it. By default, the owner of the new job."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """A read-only disk for a command: a dataset to mount, or a tar of inputs or of a cache."""

    kind: DataKind
    name: str
    path: str
    file: ImageRef | None = None
    """Hosts fetch and cache it like an image. None until it is known, and for a new cache."""
    sources: tuple[InputSource, ...] = ()
    is_per_task: bool = False
    """Each task gets the files of only its counterpart in each source."""


def files_of(attachments: Iterable[Attachment] | None) -> list[ImageRef]:
    return [each.file for each in attachments or () if each.file]


def cache_keys(attachments: Iterable[Attachment]) -> list[str]:
    return [each.name for each in attachments if each.kind is DataKind.CACHE]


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
    cpu: Cpu | None = field(default=None, kw_only=True)
    """None if it has the named model as it stands, like every VM of the first release."""
    machine: str
    platform: Platform = PLAIN
    loader: str | None = None
    """The file of its build of UEFI."""
    smm: bool = False
    """Whether that build needs the CPU's system management mode."""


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
    host_cpu: bool = False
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
    suspends_idle: bool = False
    """Its host is to measure how long it has been idle."""
    devices: dict[str, int] = field(default_factory=dict, hash=False)
    platform: Platform = PLAIN
    """What it asks for. Once it has `hardware`, this is the same as there."""
    has_blank_disk: bool = False
    """The first disk begins empty, and not as a copy of the image."""
    hardware: Hardware | None = None
    command: Command | None = field(default=None, repr=False)
    attachments: tuple[Attachment, ...] = ()
    snapshots: tuple[str, ...] = ()
    """The ids of those that are whole."""
    is_kept: bool = False


class GuestPort(StrEnum):
    """Where a tunnel into a guest leads."""

    CONSOLE = "console"
    SSH = "ssh"
    EXEC = "exec"
    """A free one of the virtio channels on which the guest starts an sshd."""
    DISPLAY = "display"
    """Its VNC server, which then asks for no password."""


Door = GuestPort
"""The name under which it was released."""
