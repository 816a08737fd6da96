"""The folders of a host's templates. The cache decides how long each stays."""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq.model.vms import Hardware
from vmq_workers.layout import PARTIAL, partial_path
from vmq_workers.locks import KeyedLock
from vmq_workers.ports import FileInfo, Ports

_MANIFEST = "template.json"


class Environment(msgspec.Struct, frozen=True):
    """All that saved memory depends on, apart from the job."""

    hardware: Hardware
    qemu_version: str
    libvirt_version: str
    scripts_version: str


class _Manifest(msgspec.Struct, frozen=True):
    environment: Environment
    files: dict[str, tuple[int, float]]
    """Each file's size, and when it was last written."""


class Templates:
    """A folder's name is the template's id, and its mtime the template's last use."""

    def __init__(self, folder: Path, ports: Ports) -> None:
        self._folder = folder
        self._files = ports.files
        self._clock = ports.clock
        self.builds = KeyedLock(ports.clock)
        self.problem: str | None = None
        """Set once it is known that this host can clone no guest."""

    def path(self, template: str) -> Path:
        return self._folder / template

    def listing(self) -> dict[str, FileInfo]:
        folders = self._files.listing(self._folder).items()
        return {
            name: FileInfo(size := self._size_bytes(name), size, info.modified_at)
            for name, info in folders
            if not name.endswith(PARTIAL)
        }

    def size_mib(self, template: str) -> int:
        return math.ceil(self._size_bytes(template) / MIB)

    def defect(self, template: str, environment: Environment) -> str | None:
        """Why the template cannot be cloned, in words that follow "the template"."""
        path = self.path(template)
        if not self._files.exists(path):
            return "is gone"
        with suppress(FileNotFoundError, msgspec.DecodeError):
            text = self._files.read(path / _MANIFEST, 0, MIB)
            manifest = msgspec.json.decode(text, type=_Manifest)
            if manifest.environment != environment:
                return "was made for another QEMU, libvirt, CPU or vmq"
            if manifest.files == self._stamps(path):
                return None
        return "is damaged"

    def add(self, template: str, files: Mapping[str, Path], environment: Environment) -> None:
        """Take the files, by the names that they are to have. It appears whole, or not at all."""
        partial = partial_path(self.path(template))
        try:
            self._files.remove(partial)
            self._files.make_folder(partial)
            for name, path in files.items():
                self._files.link(path, partial / name)
                self._files.sync(partial / name)
            manifest = _Manifest(environment, self._stamps(partial))
            self._files.write(partial / _MANIFEST, [msgspec.json.encode(manifest)])
            self._files.sync(partial / _MANIFEST)
            self._files.rename(partial, self.path(template))
        except (OSError, VmqError):
            self._files.remove(partial)
            raise

    def note_use(self, template: str) -> None:
        self._files.touch(self.path(template), self._clock.time())

    def remove(self, template: str) -> None:
        """Clones have their own links to its disks, and so lose nothing."""
        self._files.remove(self.path(template))

    def discard_partial_folders(self) -> None:
        for name in self._files.listing(self._folder):
            if name.endswith(PARTIAL):
                self.remove(name)

    def _size_bytes(self, template: str) -> int:
        return sum(info.size_bytes for info in self._files.listing(self.path(template)).values())

    def _stamps(self, folder: Path) -> dict[str, tuple[int, float]]:
        listing = self._files.listing(folder).items()
        return {name: (i.size_bytes, i.modified_at) for name, i in listing if name != _MANIFEST}
