"""A host's folders and disk images, in memory."""

import errno
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tests.fakes.faults import Faults, injectable
from vmq.model.user_data import user_data_bytes
from vmq.model.vms import VmSpec
from vmq_workers.layout import SHARE_MARKER, ImageFile
from vmq_workers.ports import Clock, FileInfo, Mounting, Space


@dataclass
class Entry:
    data: bytes
    modified_at: float


@dataclass
class Volume:
    """Two hosts that mount the same one share storage. Lower `size_bytes` to fill it."""

    size_bytes: int = 100 * 1024**3
    folders: dict[str, dict[str, Entry]] = field(default_factory=dict)

    @property
    def free_bytes(self) -> int:
        entries = (entry for folder in self.folders.values() for entry in folder.values())
        return max(self.size_bytes - sum(len(entry.data) for entry in entries), 0)


class FakeFiles:
    """The methods that are not `injectable` are for other fakes and for tests."""

    PART = "files"

    def __init__(self, clock: Clock, faults: Faults, mounts: dict[Path, Volume]) -> None:
        self.faults = faults
        self.clock = clock
        self._mounts: dict[str, Volume] = {}
        self.mountings: dict[Path, Mounting] = {}
        for point, volume in mounts.items():
            self.mount(point, volume)

    def mount(self, point: Path, volume: Volume, mounting: Mounting = Mounting.MOUNTED) -> None:
        self._mounts[str(point)], self.mountings[point] = volume, mounting
        volume.folders.setdefault(str(point), {})

    def get(self, path: Path) -> bytes | None:
        entry = self._volume(path).folders.get(_parent(path), {}).get(path.name)
        return entry.data if entry else None

    def put(self, path: Path, data: bytes) -> None:
        if len(data) - len(self.get(path) or b"") > self._volume(path).free_bytes:
            raise _error(errno.ENOSPC, path)
        self._folder_of(path)[path.name] = Entry(data, self.clock.time())

    def put_folder(self, path: Path) -> None:
        if self.get(path) is None:
            self.put(path, b"")
            self._volume(path).folders[str(path)] = {}

    def delete(self, path: Path) -> None:
        folders = self._volume(path).folders
        if folders.pop(str(path), None):
            for inner in [folder for folder in folders if folder.startswith(f"{path}/")]:
                del folders[inner]
        folders.get(_parent(path), {}).pop(path.name, None)

    def paths(self) -> list[str]:
        """Every file, and every folder of a VM."""
        return sorted(
            f"{folder}/{name}"
            for volume in self._mounts.values()
            for folder, entries in volume.folders.items()
            for name in entries
            if name != SHARE_MARKER
        )

    @injectable
    def exists(self, path: Path) -> bool:
        return self.get(path) is not None

    @injectable
    def listing(self, folder: Path) -> dict[str, FileInfo]:
        return {
            name: FileInfo(len(entry.data), len(entry.data), entry.modified_at)
            for name, entry in self._volume(folder).folders.get(str(folder), {}).items()
        }

    @injectable
    def space(self, folder: Path) -> Space:
        volume = self._volume(folder)
        return Space(volume.size_bytes, volume.free_bytes)

    @injectable
    def mounting(self, folder: Path) -> Mounting:
        return self.mountings[folder]

    @injectable
    def read(self, path: Path, offset: int, max_bytes: int) -> bytes:
        return self._entry(path).data[offset : offset + max_bytes]

    @injectable
    def write(self, path: Path, blocks: Iterable[bytes]) -> None:
        self.put(path, b"")
        for block in blocks:
            self.put(path, self._entry(path).data + block)

    @injectable
    def copy(self, path: Path, new_path: Path) -> None:
        self.put(new_path, self._entry(path).data)

    @injectable
    def link(self, path: Path, new_path: Path) -> None:
        self.put(new_path, self._entry(path).data)

    @injectable
    def make_folder(self, path: Path) -> None:
        self.put_folder(path)

    @injectable
    def rename(self, path: Path, new_path: Path) -> None:
        self._folder_of(new_path)[new_path.name] = self._entry(path)
        del self._folder_of(path)[path.name]
        if str(path) in (folders := self._volume(path).folders):
            folders[str(new_path)] = folders.pop(str(path))

    @injectable
    def remove(self, path: Path) -> None:
        self.delete(path)

    @injectable
    def sync(self, path: Path) -> None:
        self._entry(path)

    @injectable
    def touch(self, path: Path, at: float) -> None:
        self._entry(path).modified_at = at

    def _volume(self, path: Path) -> Volume:
        text = f"{path}/"
        for point, volume in self._mounts.items():
            if text.startswith(f"{point}/"):
                return volume
        raise _error(errno.ENOENT, path)

    def _folder_of(self, path: Path) -> dict[str, Entry]:
        if (folder := self._volume(path).folders.get(_parent(path))) is None:
            raise _error(errno.ENOENT, path)
        return folder

    def _entry(self, path: Path) -> Entry:
        if (entry := self._folder_of(path).get(path.name)) is None:
            raise _error(errno.ENOENT, path)
        return entry


class FakeDiskTool:
    """A disk holds a header, and then a dot for each time that its guest has run on it."""

    PART = "disk_tool"
    BLANK = b"disk:"

    def __init__(self, files: FakeFiles) -> None:
        self.faults = files.faults
        self._files = files

    @injectable
    def create(self, path: Path, size_mib: int, base: ImageFile | None) -> None:
        self._files.put(path, self.BLANK)

    @injectable
    def create_seed(self, path: Path, vm: VmSpec, *, is_template: bool = False) -> None:
        self._files.put(path, user_data_bytes(vm.user_data, is_base64=vm.user_data_base64))

    @injectable
    def create_variables(self, path: Path, template: Path) -> None:
        self._files.put(path, self.BLANK)

    @injectable
    def rebase(self, path: Path, base: ImageFile | None) -> None:
        self._files.put(path, self._files.get(path) or b"")

    @injectable
    def flatten(self, overlay: Path, path: Path, check: Callable[[], None]) -> None:
        check()
        self._files.put(path, b"flat " + (self._files.get(overlay) or b""))

    @injectable
    def flatten_clean(self, overlay: Path, path: Path, check) -> tuple[str, ...]:
        check()
        self._files.put(path, b"clean " + (self._files.get(overlay) or b""))
        return ()

    @injectable
    def copy(self, source: Path, path: Path, check: Callable[[], None]) -> None:
        check()
        if (data := self._files.get(source)) is None:
            raise _error(errno.ENOENT, source)
        self._files.put(path, data)

    @injectable
    def grow(self, path: Path, size_mib: int) -> None:
        pass


def _parent(path: Path) -> str:
    return str(path).rpartition("/")[0]


def _error(code: int, path: Path) -> OSError:
    return OSError(code, os.strerror(code), str(path))
