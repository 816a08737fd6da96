"""The large files that the API keeps beside the database: images, and transfers between hosts."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vmq.model.errors import TooLarge
from vmq.model.units import MIB, format_size
from vmq.model.vms import ImageFormat, ImageRef

_UNCLAIMED_S = 30.0
"""How long a new image is kept without a row that names it."""
_ABANDONED_S = 3600.0


@dataclass(frozen=True)
class Received:
    path: Path
    size_bytes: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Received":
        """A scratch file that another program has written."""
        with path.open("rb") as file:
            os.fsync(file.fileno())
            return cls(path, path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class Incoming:
    """A scratch file that a stream is being written to. If `sparse`, zeros take no room."""

    def __init__(self, path: Path, file: BinaryIO, max_mib: int | None, *, sparse: bool) -> None:
        self._path, self._file, self._max_mib, self._is_sparse = path, file, max_mib, sparse
        self._checksum = hashlib.sha256()

    def write(self, block: bytes) -> None:
        if self._max_mib is not None and self._file.tell() + len(block) > self._max_mib * MIB:
            raise TooLarge(f"the file is larger than the limit of {format_size(self._max_mib)}")
        self._checksum.update(block)
        if self._is_sparse and block == bytes(len(block)):
            self._file.seek(len(block), os.SEEK_CUR)
        else:
            self._file.write(block)

    def finish(self) -> Received:
        self._file.truncate()
        self._file.flush()
        os.fsync(self._file.fileno())
        return Received(self._path, self._file.tell(), self._checksum.hexdigest())


class Files:
    def __init__(self, data_dir: Path) -> None:
        self._images = data_dir / "images"
        self._transfers = data_dir / "transfers"
        self._incoming = data_dir / "incoming"
        for folder in (self._images, self._transfers, self._incoming):
            folder.mkdir(0o700, parents=True, exist_ok=True)

    def image(self, sha256: str) -> Path:
        return self._images / sha256

    def transfer(self, operation: int, name: str) -> Path:
        return self._transfers / str(operation) / name

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty file, which is gone afterwards unless it is kept."""
        descriptor, name = tempfile.mkstemp(dir=self._incoming)
        os.close(descriptor)
        try:
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)  # a sweep takes one that was only read for an hour

    @contextmanager
    def incoming(self, max_mib: int | None = None, *, sparse: bool = False) -> Iterator[Incoming]:
        with self.scratch() as path, path.open("wb") as file:
            yield Incoming(path, file, max_mib, sparse=sparse)

    @contextmanager
    def receiving(
        self, blocks: Iterable[bytes], max_mib: int | None = None, *, sparse: bool = False
    ) -> Iterator[Received]:
        """Write a whole stream to a scratch file."""
        with self.incoming(max_mib, sparse=sparse) as file:
            for block in blocks:
                file.write(block)
            yield file.finish()

    def store(self, blocks: Iterable[bytes], max_mib: int | None = None) -> ImageRef:
        """Keep a stream by its content, where hosts can fetch it. A row must soon name it."""
        with self.receiving(blocks, max_mib, sparse=True) as received:
            return self.keep_by_content(received)

    def keep_by_content(self, received: Received) -> ImageRef:
        self.keep(received, self.image(received.sha256))
        return ImageRef(received.sha256, ImageFormat.RAW, received.size_bytes)

    def keep(self, received: Received, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        link = received.path.with_suffix(".keep")
        link.hardlink_to(received.path)
        link.touch()  # or a sweep could take a file whose checks were slow
        link.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def sweep(self, images: Collection[str], operations: Collection[int], as_of: float) -> None:
        """Remove what was not needed at `as_of`, and has not been written since."""
        needed = {*images, *map(str, operations)}
        for folder, grace_s in (
            (self._images, _UNCLAIMED_S),
            (self._transfers, 1.0),
            (self._incoming, _ABANDONED_S),
        ):
            for path in folder.iterdir():
                with suppress(FileNotFoundError):
                    if path.name not in needed and path.stat().st_mtime < as_of - grace_s:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
