"""What a hypervisor offers, and whether it takes work."""

from dataclasses import dataclass, field
from enum import StrEnum

from vmq.model.cpus import HostCpu
from vmq.model.devices import Device

Trait = str | int | float | bool | tuple[str, ...]
"""The value of a label or capability, as `--where` sees it."""

ASSUMED_MEMORY_MIB_S = 50.0
"""How fast a host is taken to save and restore memory until it has been seen to."""


class HostState(StrEnum):
    NEW = "new"
    """Added, but its worker has not reported yet."""
    UP = "up"
    DRAINING = "draining"
    DOWN = "down"
    INCOMPATIBLE = "incompatible"
    FENCED = "fenced"
    """Known to be off. It stays fenced until it is back and has stopped its stale guests."""


class Feature(StrEnum):
    """What a job may ask for that an older worker would ignore, or that not every host can do."""

    HOST_CPU = "--host-cpu"
    NESTED = "nested virtualisation"
    BINARY_USER_DATA = "gzipped user data"
    VIDEO = "video cards"
    UEFI = "UEFI"
    SECURE_BOOT = "Secure Boot"
    TPM = "TPMs"
    DEVICE_MODELS = "emulated disks and interfaces"
    BLANK_DISK = "installing from an ISO"
    CHANNELS = "channels into guests"
    ATTACHMENTS = "datasets, inputs and caches"
    DISPLAY_TUNNELS = "tunnels to displays"
    SUSPEND_IDLE = "--suspend-idle"
    SNAPSHOTS = "snapshots and growing disks"
    CLEAN_IMAGES = "cleaning images"
    WARM = "warm starts"


@dataclass(frozen=True, kw_only=True)
class Capacity:
    """A host's size less its reserve, and the overcommit ratio of each resource."""

    cpus: int = 0
    memory_mib: int = 0
    disk_mib: int = 0
    resources: dict[str, int] = field(default_factory=dict)
    cpu_overcommit: float = 1.0
    memory_overcommit: float = 1.0
    disk_overcommit: float = 1.0
    usable_disk_mib: int | None = None
    """Roughly how much more can really be written there, whatever is booked."""


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    arch: str = "x86_64"
    accel: str = "tcg"
    """`kvm`, `tcg` or `test`."""
    libvirt_version: str = ""
    qemu_version: str = ""
    cpu: HostCpu | None = None
    cpu_models: tuple[str, ...] = ()
    machines: tuple[str, ...] = ()
    loaders: tuple[str, ...] = ()
    """The files of its builds of UEFI."""
    bridges: tuple[str, ...] = ()
    networks: tuple[str, ...] = ()
    """The active libvirt networks."""
    labels: dict[str, str] = field(default_factory=dict)
    shared_storage: str | None = None
    """Hosts that give the same name here see the same folder of disks."""
    devices: tuple[Device, ...] = ()
    features: tuple[str, ...] = ()
    """Each `Feature` that it has. They are text, so that a newer worker may name more."""
