"""What the worker needs of a hypervisor. `qemu.py` implements it, and so does a fake."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from vmq.messaging.orders import MigrationTarget
from vmq.messaging.reports import Cause
from vmq.model.errors import VmqError
from vmq.model.hosts import Capabilities
from vmq.model.vms import GuestPort, Hardware, VmSpec
from vmq_workers.layout import ImageFile, VmPaths


class HypervisorError(VmqError):
    """A call failed, before or after its effect: only the domain's state can tell which."""


class DomainState(Enum):
    RUNNING = auto()
    PAUSED = auto()
    IN_TRANSIT = auto()
    """Paused by libvirt while it starts, ends, is saved or migrates."""
    POWERED_OFF = auto()
    CRASHED = auto()
    STOPPED = auto()
    """Never started, or destroyed or saved, or down for a reason that libvirt has forgotten."""

    @property
    def is_active(self) -> bool:
        return self in (DomainState.RUNNING, DomainState.PAUSED, DomainState.IN_TRANSIT)


@dataclass(frozen=True, slots=True)
class Nic:
    mac: str
    bridge: str | None
    has_leases: bool


@dataclass(frozen=True, slots=True)
class Domain:
    vm: str
    state: DomainState
    cpus: int
    memory_mib: int
    hardware: Hardware
    nics: tuple[Nic, ...] = ()
    cause: Cause | None = None
    pci_functions: tuple[str, ...] = ()
    has_display: bool = False
    suspends_idle: bool = False


@dataclass(frozen=True, slots=True)
class DomainList:
    """vmq's domains, and the resources that all other active domains take."""

    domains: dict[str, Domain]
    foreign_cpus: int = 0
    foreign_memory_mib: int = 0


@dataclass(frozen=True, slots=True)
class Counters:
    cpu_s: float = 0.0
    memory_mib: int = 0
    disk_read_bytes: int = 0
    disk_written_bytes: int = 0
    received_bytes: int = 0
    sent_bytes: int = 0
    connections: int | None = None
    """Those open through QEMU itself. Known only for a guest that is suspended when idle."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UefiBuild:
    loader: str
    variables: Path
    """The template of a new VM's variable store."""
    has_secure_boot: bool
    needs_smm: bool


@dataclass(frozen=True, slots=True)
class Node:
    """The machine as a whole."""

    cpus: int
    memory_mib: int
    capabilities: Capabilities
    hardware: Hardware
    """What a VM gets at its first start."""
    synchronous_writes: bool = False
    """Whether its libvirt can have a migrating guest's writes wait for the destination."""
    uefi_builds: tuple[UefiBuild, ...] = ()
    q35_machine: str = ""
    """The machine type of a VM with UEFI."""


@dataclass(frozen=True, slots=True)
class Migration:
    is_active: bool
    fraction: float = 0.0
    error: str | None = None
    """Known only to the run of the worker that began the migration."""


class GuestStream(Protocol):
    """A two-way stream of bytes into a guest. No method raises, and `read` gives b"" at its end."""

    def read(self) -> bytes: ...
    def write(self, data: bytes) -> None: ...
    def close(self) -> None: ...


class GuestLines(Protocol):
    """A channel into a guest, which answers in lines."""

    def send(self, data: bytes) -> None:
        """Return at once. What the guest has no room for goes out during `read_line`."""

    def read_line(self, timeout_s: float) -> bytes:
        """Return b"" if none has come. Raises `EOFError` once the guest is gone."""

    def close(self) -> None: ...


class Hypervisor(Protocol):
    """Sees and touches only domains that vmq made.

    Any method may raise `HypervisorError`, or `Unreachable` while the daemon is away.
    """

    def node(self) -> Node: ...
    def bridges(self) -> tuple[str, ...]: ...
    def networks(self) -> tuple[str, ...]: ...
    def list_domains(self) -> DomainList: ...
    def counters(self) -> dict[str, Counters]: ...
    def domain(self, vm: str) -> Domain | None: ...
    def leases(self, vm: str) -> tuple[str, ...]: ...

    def define(
        self, vm: VmSpec, hardware: Hardware, paths: VmPaths, pci_functions: Sequence[str] = ()
    ) -> None: ...
    def persist(self, vm: str) -> None:
        """Make an active domain outlast its guest, so that libvirt can say how the guest ended."""

    def undefine(self, vm: str) -> None: ...
    def start(self, vm: str) -> None: ...
    def destroy(self, vm: str) -> None: ...
    def press_power_button(self, vm: str) -> None: ...
    def stop_command(self, vm: str, within_s: float) -> bool:
        """Ask the guest to end its command and power off. Return whether it runs one to ask."""

    def reboot(self, vm: str) -> None: ...
    def reset(self, vm: str) -> None: ...
    def pause(self, vm: str) -> None: ...
    def unpause(self, vm: str) -> None: ...

    def save(self, vm: str, path: Path) -> None: ...
    def is_whole_save(self, vm: str, path: Path) -> bool: ...
    def restore_paused(
        self, vm: VmSpec, hardware: Hardware, paths: VmPaths, path: Path
    ) -> None: ...

    def can_clone(self, memory: Path) -> bool: ...
    def clone_paused(self, vm: VmSpec, hardware: Hardware, paths: VmPaths, memory: Path) -> None:
        """Restore another guest's memory file, which stays as it is, into the VM's domain."""

    def open_shell(self, vm: str) -> GuestLines: ...

    def begin_migration(self, vm: str, target: MigrationTarget, *, copy_disks: bool) -> None:
        """Return at once. The migration goes on even if the worker dies."""

    def migration(self, vm: str) -> Migration: ...
    def abort_migration(self, vm: str) -> None:
        """Ask libvirt to abort. The request may come too early or too late to have any effect."""

    def begin_copy(self, vm: str, disk: Path, path: Path) -> None:
        """Copy the top file of a guest's disk into an empty file, and then mirror its writes."""

    def copy_progress(self, vm: str, disk: Path) -> float | None:
        """1 once the copy is a mirror. None if there is no copy, or it has failed."""

    def end_copy(self, vm: str, disk: Path) -> None:
        """A mirror is left as the disk is at this moment."""

    def monitor(self, vm: str, command: str) -> str: ...
    def change_cdrom(self, vm: VmSpec, image: ImageFile | None) -> None: ...
    def open_port(self, vm: str, port: GuestPort) -> GuestStream: ...
    def open_display(self, vm: str, password: str, until: float) -> str:
        """Return `address:port`."""
