"""The API's files while they arrive, and while they are checked and converted."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vmq.model.errors import TooLarge
from vmq.model.units import MIB, format_size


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


class Scratch:
    """It is in `data_dir`, so that a store that is there too takes a file without copying it."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "incoming"
        self._folder.mkdir(0o700, parents=True, exist_ok=True)

    @contextmanager
    def file(self) -> Iterator[Path]:
        """An empty file, which is gone afterwards."""
        descriptor, name = tempfile.mkstemp(dir=self._folder)
        os.close(descriptor)
        try:
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)  # the clean-up takes one that is long unchanged

    @contextmanager
    def incoming(self, max_mib: int | None = None, *, sparse: bool = False) -> Iterator[Incoming]:
        with self.file() as path, path.open("wb") as file:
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

    def delete_older(self, than: float) -> None:
        """By age alone, since other APIs may share the folder."""
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < than:
                    path.unlink()
