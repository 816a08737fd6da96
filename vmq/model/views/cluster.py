"""Hosts, and the images and networks that they use."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from vmq.model.devices import Device
from vmq.model.errors import Invalid
from vmq.model.hosts import Capabilities, HostState
from vmq.model.jobs import MIN_MEMORY_MIB
from vmq.model.names import check_name
from vmq.model.platforms import PLAIN, Platform, PlatformOptions
from vmq.model.roles import Reach, Role
from vmq.model.units import MAX_SIZE_MIB
from vmq.model.vms import ImageFormat, NetworkKind


@dataclass(frozen=True, kw_only=True)
class Access:
    """What the caller may do in one project."""

    role: Role
    isolated: bool
    may: dict[str, Reach] = field(hash=False)
    """By action. They may not do one that is missing."""


@dataclass(frozen=True, kw_only=True)
class ClusterView:
    version: str
    time: datetime
    user: str
    admin: bool
    projects: tuple[str, ...]
    """The caller's projects, with the default first."""
    access: dict[str, Access] = field(default_factory=dict, hash=False)
    """For each of those. An admin may do everything in every project."""
    confined_to: tuple[str, ...] | None = None
    """If a manager issued the caller's token, the projects in which it works."""


@dataclass(frozen=True, kw_only=True)
class Amounts:
    cpus: int
    memory_mib: int
    disk_mib: int
    resources: dict[str, int]
    devices: dict[str, int] = field(default_factory=dict)


class DeviceState(StrEnum):
    FREE = "free"
    IN_USE = "in use"
    SET_ASIDE = "set aside"


@dataclass(frozen=True, kw_only=True)
class DeviceView(Device):
    state: DeviceState


@dataclass(frozen=True, kw_only=True)
class HostView:
    name: str
    state: HostState
    reason: str | None
    cpus: int
    memory_mib: int
    disk_mib: int
    """The size, before overcommit."""
    bookable: Amounts
    booked: Amounts
    vms: int
    """How many guests it has in memory."""
    version: str | None
    seen_at: datetime | None
    clock_offset_s: float
    capabilities: Capabilities
    labels: dict[str, str]
    projects: tuple[str, ...]
    """If not empty, only these projects may use the host."""
    note: str
    """Empty, unless the caller is an admin."""
    evacuating: bool
    images: tuple[str, ...]
    """The SHA-256 of each cached image."""
    strays: tuple[str, ...]
    """The ids of VMs that vmq made there but does not expect there. It leaves them alone."""
    devices: tuple[DeviceView, ...] = ()
    maintenance_until: datetime | None = None
    """Set while it is in maintenance, in which its `state` is still `up`."""
    problem: str | None = None
    """Why it can start no guest, although its `state` may be `up`."""
    free_disk_mib: int | None = None
    """What is really free where the disks lie. A worker of the first release does not say."""


@dataclass(frozen=True, kw_only=True)
class HostChange:
    """A field that is left out is not changed."""

    note: str | None = None
    labels: dict[str, str | None] | None = None
    """A label whose value is null is removed."""
    projects: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class HostCredentials:
    """What goes into the worker's settings. It is shown once."""

    name: str
    host_token: str
    broker_url: str


@dataclass(frozen=True, kw_only=True)
class MaintenanceView:
    id: int
    host: str
    start: datetime
    end: datetime
    note: str


@dataclass(frozen=True, kw_only=True)
class ImageOptions(PlatformOptions):
    """By default its firmware is a BIOS, unless only UEFI can boot it."""

    sha256: str | None = None
    sha512: str | None = None
    """Checksums that the file must have as it is given, before it is unpacked or converted."""
    project: str | None = None
    """By default an admin's image is shared, and anyone else's is private to their project."""
    arch: str = "x86_64"
    memory_mib: int = 1024
    """The default memory of a job that uses the image."""

    def __post_init__(self) -> None:
        check_name("architecture", self.arch)
        self.applied_to(PLAIN)
        for bits, checksum in ((256, self.sha256), (512, self.sha512)):
            if checksum is not None and not re.fullmatch(f"[0-9a-fA-F]{{{bits // 4}}}", checksum):
                raise Invalid(f"a SHA-{bits} checksum must be {bits // 4} hexadecimal digits")
        if not MIN_MEMORY_MIB <= self.memory_mib <= MAX_SIZE_MIB:
            raise Invalid(f"an image cannot advise {self.memory_mib} MiB of memory")


@dataclass(frozen=True, kw_only=True)
class ImageView:
    name: str
    project: str | None
    shared: bool
    sha256: str
    """Like the format and the size, that of the file as stored: unpacked and converted."""
    format: ImageFormat
    arch: str
    size_bytes: int
    disk_mib: int
    memory_mib: int
    added_at: datetime
    platform: Platform = PLAIN
    """What its jobs get, unless they ask for something else."""
    not_cleaned: tuple[str, ...] = ()
    """For a saved image: what it may still hold of the VM that it was saved from, and why."""


@dataclass(frozen=True, kw_only=True)
class NetworkView:
    name: str
    kind: NetworkKind
    source: str | None = None
    """The bridge or the libvirt network."""
    projects: tuple[str, ...] | None = None
    """Who may use it; null for everyone."""
