"""The host's real folders."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vmq_workers.ports import FileInfo, Mounting, Space
from vmq_workers.storage.mounts import mounting_of

FOLDER_MODE = 0o711
"""A system libvirtd runs QEMU as another user, who must traverse folders but not list them."""
FILE_MODE = 0o600
_BLOCK_BYTES = 512


class LocalFiles:
    """As root, it gives new files to the owner of `state_dir`, who may be running libvirtd."""

    def __init__(self, state_dir: Path) -> None:
        owner = state_dir.stat()
        is_for_another = os.geteuid() == 0 and owner.st_uid != 0
        self._owner = (owner.st_uid, owner.st_gid) if is_for_another else None

    def exists(self, path: Path) -> bool:
        return path.exists()

    def listing(self, folder: Path) -> dict[str, FileInfo]:
        found = {}
        with suppress(FileNotFoundError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    stat = entry.stat(follow_symlinks=False)
                    names = 1 if entry.is_dir() else max(stat.st_nlink, 1)
                    used_bytes = stat.st_blocks * _BLOCK_BYTES // names
                    found[entry.name] = FileInfo(stat.st_size, used_bytes, stat.st_mtime, names > 1)
        return found

    def space(self, folder: Path) -> Space:
        usage = shutil.disk_usage(folder)
        return Space(usage.total, usage.free)

    def mounting(self, folder: Path) -> Mounting:
        return mounting_of(folder)

    def read(self, path: Path, offset: int, max_bytes: int) -> bytes:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
        try:
            return os.pread(descriptor, max_bytes, offset)
        finally:
            os.close(descriptor)

    def write(self, path: Path, blocks: Iterable[bytes]) -> None:
        path.unlink(missing_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, FILE_MODE)) as file:
            if self._owner:
                os.fchown(file.fileno(), *self._owner)
            file.writelines(blocks)

    def copy(self, path: Path, new_path: Path) -> None:
        self.write(new_path, ())
        shutil.copyfile(path, new_path)

    def link(self, path: Path, new_path: Path) -> None:
        if path.stat().st_dev == new_path.parent.stat().st_dev:
            new_path.hardlink_to(path)
        else:
            self.copy(path, new_path)

    def make_folder(self, path: Path) -> None:
        with suppress(FileExistsError):
            path.mkdir()
        path.chmod(FOLDER_MODE)  # whatever the umask
        if self._owner:
            os.lchown(path, *self._owner)

    def rename(self, path: Path, new_path: Path) -> None:
        path.replace(new_path)

    def remove(self, path: Path) -> None:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def sync(self, path: Path) -> None:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def touch(self, path: Path, at: float) -> None:
        os.utime(path, (at, at))
