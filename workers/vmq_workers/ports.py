"""The interfaces behind which the worker does all its I/O. `tests/fakes` has a fake for each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from vmq.messaging.orders import SentFile
from vmq.messaging.reports import Report
from vmq.messaging.transfers import Chunk
from vmq.model.units import MIB
from vmq.model.vms import VmSpec
from vmq_workers.layout import ImageFile
from vmq_workers.virt.hypervisor import GuestStream, Hypervisor


class Clock(Protocol):
    def time(self) -> float: ...
    def monotonic(self) -> float: ...
    def sleep(self, span_s: float, /) -> None: ...


@dataclass(frozen=True, slots=True)
class FileInfo:
    size_bytes: int
    used_bytes: int
    modified_at: float
    is_linked: bool = False
    """It has another name too. Its `used_bytes` are then this name's share."""


@dataclass(frozen=True, slots=True)
class Space:
    """Of a file system."""

    size_bytes: int
    free_bytes: int

    def needed_bytes(self, min_free_mib: int) -> int:
        """What must stay free: the setting, or a twentieth of a small file system."""
        return min(min_free_mib * MIB, self.size_bytes // 20)


class Mounting(Enum):
    MOUNTED = auto()
    """The folder is a mount point, or lies on a network file system."""
    UNMOUNTED = auto()
    """fstab names it, or a folder above it, and nothing is mounted there."""
    PLAIN = auto()


class Files(Protocol):
    """The host's folders. Methods raise `OSError`."""

    def exists(self, path: Path) -> bool: ...
    def listing(self, folder: Path) -> dict[str, FileInfo]:
        """Describe the folder's entries. A missing folder has none."""

    def space(self, folder: Path) -> Space: ...
    def mounting(self, folder: Path) -> Mounting: ...
    def read(self, path: Path, offset: int, max_bytes: int) -> bytes: ...
    def write(self, path: Path, blocks: Iterable[bytes]) -> None:
        """Create or replace the file, readable only by its owner."""

    def copy(self, path: Path, new_path: Path) -> None: ...
    def link(self, path: Path, new_path: Path) -> None:
        """Give the file a second name, or copy it if that lies on another file system."""

    def make_folder(self, path: Path) -> None: ...
    def rename(self, path: Path, new_path: Path) -> None: ...
    def remove(self, path: Path) -> None:
        """Remove a file or a whole folder, if it is there."""

    def sync(self, path: Path) -> None: ...
    def touch(self, path: Path, at: float) -> None: ...


class DiskTool(Protocol):
    """Fills files, which the caller has made, with disk images. Methods raise `VmqError`."""

    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None: ...
    def create_seed(self, path: Path, vm: VmSpec, *, is_template: bool = False) -> None: ...
    def create_variables(self, path: Path, template: Path) -> None: ...
    def rebase(self, path: Path, base: ImageFile | None) -> None:
        """Point the overlay at the new path of its unchanged base image, or at none."""

    def flatten(self, overlay: Path, path: Path, check: Callable[[], None]) -> None:
        """Merge an overlay and its base. `check` is called meanwhile, and may raise to give up."""

    def flatten_clean(
        self, overlay: Path, path: Path, check: Callable[[], None]
    ) -> tuple[str, ...]:
        """Like `flatten`, without the VM's identity. Return what could not be removed."""

    def copy(self, source: Path, path: Path, check: Callable[[], None]) -> None: ...
    def grow(self, path: Path, size_mib: int) -> None:
        """Leave a disk that is as large already untouched."""


class Api(Protocol):
    """Methods raise `Unreachable` if it is worth trying again, and otherwise `VmqError`."""

    def get_image(self, sha256: str) -> Iterator[bytes]: ...
    def get_file(self, operation: int, name: str) -> Iterator[bytes]: ...
    def put_file(
        self, operation: int, name: str, size_bytes: int, blocks: Iterable[bytes]
    ) -> SentFile: ...
    def post_output(self, chunks: Sequence[Chunk]) -> list[int]: ...
    def relay(self, operation: int, stream: GuestStream) -> None:
        """Return at once, and relay the stream's bytes both ways until either end closes."""


class Publisher(Protocol):
    def publish(self, reports: Sequence[Report]) -> None:
        """Raises `Unreachable` while the broker is away."""


class Addresses(Protocol):
    def watch(self, bridge: str, mac: str) -> None: ...
    def forget(self, mac: str) -> None: ...
    def addresses(self, mac: str) -> tuple[str, ...]: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class PciFunction:
    address: str
    model: str
    is_bridge: bool
    driver: str | None
    iommu_group: str | None
    has_reset: bool
    """Whether the kernel can reset it without resetting any other."""
    is_behind_bridge: bool

    @property
    def bus(self) -> str:
        return self.address.rpartition(":")[0]

    @property
    def slot(self) -> str:
        """The same for all functions of one card."""
        return self.address.rpartition(".")[0]


class PciBus(Protocol):
    def functions(self) -> Sequence[PciFunction]:
        """In the order of their addresses."""


class Hook(Protocol):
    def run(self, facts: Mapping[str, object]) -> None:
        """Raises `HookFailed`."""


@dataclass(frozen=True, kw_only=True)
class Ports:
    clock: Clock
    hypervisor: Hypervisor
    files: Files
    disk_tool: DiskTool
    api: Api
    publisher: Publisher
    addresses: Addresses
    pci_bus: PciBus
    before_create: Sequence[Hook] = ()
    after_destroy: Sequence[Hook] = ()
