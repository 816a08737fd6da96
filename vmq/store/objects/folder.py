"""The store as a folder, which several APIs may share. Each object is a file."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from vmq.model.errors import NotFound
from vmq.model.units import MIB
from vmq.store.objects import Entry
from vmq.store.scratch import Scratch


class FolderStore:
    is_remote = False
    failures = 0
    signer = None

    def __init__(self, root: Path) -> None:
        self._root, self.name = root, str(root)
        self.segments = _Segments(root)

    def put(self, key: str, file: Path) -> None:
        path, link = self._root / key, file.with_suffix(".keep")
        link.hardlink_to(file)
        try:
            link.replace(path)
        except FileNotFoundError:
            _make_folders(self._root, key)
            link.replace(path)
            _sync(path.parent.parent)
        finally:
            link.unlink(missing_ok=True)
        _sync(path.parent)

    def put_bytes(self, key: str, data: bytes) -> None:
        with Scratch(self._root).receiving([data]) as file:
            self.put(key, file.path)

    def size(self, key: str) -> int | None:
        with suppress(FileNotFoundError):
            return (self._root / key).stat().st_size
        return None

    def read(self, key: str) -> Iterator[bytes]:
        try:
            with (self._root / key).open("rb") as file:
                while block := file.read(MIB):
                    yield block
        except FileNotFoundError:
            raise NotFound(f"{key} is missing from the store") from None

    def path(self, key: str) -> Path:
        return self._root / key

    def entries(self, prefix: str) -> Iterator[Entry]:
        for found in _listing(self._root / prefix):
            if found.is_dir(follow_symlinks=False):
                yield from self.entries(f"{prefix}{found.name}/")
                continue
            try:
                status = found.stat()
            except FileNotFoundError:
                continue
            yield Entry(prefix + found.name, status.st_size, status.st_mtime)

    def delete(self, keys: Collection[str]) -> None:
        """Folders that become empty go too, but for the topmost."""
        for key in keys:
            (self._root / key).unlink(missing_ok=True)
        for folder in sorted({up for key in keys for up in Path(key).parents[:-2]}, reverse=True):
            with suppress(OSError):
                (self._root / folder).rmdir()


class _Segments:
    def __init__(self, root: Path) -> None:
        self._root = root

    def lengths(self, prefix: str, max_age_s: float = 0.0) -> dict[str, int]:
        lengths = {}
        for found in _listing(self._root / prefix):
            with suppress(FileNotFoundError):
                lengths[found.name] = found.stat().st_size
        return lengths

    def append(self, prefix: str, name: str, offset: int, data: bytes) -> int:
        path = self._root / prefix / name
        if not path.exists():
            if offset:
                return 0
            _make_folders(self._root, prefix + name)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            length = file.seek(0, os.SEEK_END)
            if not offset <= length < offset + len(data):
                return length
            file.write(data[length - offset :])
        return offset + len(data)

    def read(self, prefix: str, name: str, start: int, end: int) -> bytes:
        try:
            with (self._root / prefix / name).open("rb") as file:
                file.seek(start)
                return file.read(end - start)
        except FileNotFoundError:
            raise NotFound("the output was deleted while it was being read") from None

    def expect_more(self, prefix: str) -> None:
        pass


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted(found, key=lambda entry: entry.name)
    except FileNotFoundError:
        return []


def _make_folders(root: Path, key: str) -> None:
    for folder in reversed(Path(key).parents):
        (root / folder).mkdir(0o700, parents=True, exist_ok=True)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
