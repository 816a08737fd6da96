"""Reads a tar that a user or a guest wrote, and writes what is safe of it to a new one.

Nothing is ever unpacked here, and no header is passed on: each is made anew from a checked name.
"""

import io
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import PurePosixPath

from vmq.model.errors import Refused, TooLarge
from vmq.model.units import MIB, format_size

END = bytes(2 * tarfile.BLOCKSIZE)
_MAX_HEADER_BYTES = 64 * 1024
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 3000
_DAMAGE = (tarfile.TarError, BadGzipFile, EOFError, zlib.error, ValueError, RecursionError)


@dataclass
class Allowance:
    """What may still be read, of one tar or of several together."""

    max_mib: int
    max_entries: int
    size_bytes: int = 0
    entries: int = 0

    def take(self, size_bytes: int = 0, entries: int = 0) -> None:
        self.size_bytes += size_bytes
        self.entries += entries
        if self.size_bytes > self.max_mib * MIB:
            raise TooLarge(f"it is larger than the limit of {format_size(self.max_mib)}")
        if self.entries > self.max_entries:
            raise TooLarge(f"it has more than the limit of {self.max_entries:,} files and folders")


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    """Relative, and without `..`."""
    header: tarfile.TarInfo
    content: Iterable[bytes]
    """It can be read until the next entry is taken."""

    def blocks(self, under: PurePosixPath) -> Iterator[bytes]:
        """Its part of a new tar. Everyone may read it, and only its owner, root, may write it."""
        old, new = self.header, tarfile.TarInfo(str(under / self.path))
        new.type = tarfile.REGTYPE if old.isreg() else old.type
        new.size = old.size if old.isreg() else 0
        new.mode = 0o755 if old.isdir() or old.mode & 0o100 else 0o644
        new.mtime = int(old.mtime) if 0 <= old.mtime < 2**33 else 0
        if old.issym() or old.islnk():
            new.linkname = old.linkname if old.issym() else str(under / old.linkname)
        yield new.tobuf(tarfile.GNU_FORMAT)
        yield from self.content
        yield bytes(-new.size % tarfile.BLOCKSIZE)


class BlockReader(io.RawIOBase):
    """A file that is read from blocks as they come."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._left = self._left or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._left))
        buffer[:count], self._left = self._left[:count], self._left[count:]
        return count


def read_tar(file: io.BufferedIOBase, allowance: Allowance) -> Iterator[Entry]:
    """Its files, folders and links. Anything else, or anything outside it, is left out."""
    source = _Source(file, allowance)
    # For hard links. Hashes, since the names could fill the memory.
    files: set[int] = set()
    try:
        tar = tarfile.TarFile(fileobj=source, tarinfo=_StrictHeader)  # type: ignore[arg-type]
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            tar.pax_headers = {}
            if header.size < 0 or header.issparse():
                raise tarfile.ReadError("a file is sparse, or has a negative size")
            allowance.take(entries=1)
            path = PurePosixPath(header.name)
            is_link = header.islnk() and hash(PurePosixPath(header.linkname)) in files
            if _is_inside(path) and (header.isreg() or header.isdir() or header.issym() or is_link):
                yield Entry(path, header, source.blocks(header.size if header.isreg() else 0))
                files.update([hash(path)] if header.isreg() else [])
            source.begin_header(tar.offset)
        source.drain()
    except _DAMAGE as error:
        raise _damaged(error) from None


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a bad or missing header for the end, which would hide that files are lost."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictHeader":
        try:
            return super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            if buf == bytes(tarfile.BLOCKSIZE):
                raise
            raise tarfile.ReadError(str(error)) from None


class _Source:
    """Goes only forwards, and keeps tarfile from reading a header of any size into memory."""

    def __init__(self, file: io.BufferedIOBase, allowance: Allowance) -> None:
        self._file = file
        self._allowance = allowance
        self._offset = 0
        self._header_end = _MAX_HEADER_BYTES

    def tell(self) -> int:
        return self._offset

    def read(self, size_bytes: int) -> bytes:
        if not self._offset <= self._offset + size_bytes <= self._header_end:
            raise tarfile.ReadError("a header is too long")
        return self._read(size_bytes)

    def begin_header(self, offset: int) -> None:
        for _ in self.blocks(offset - self._offset):
            pass
        self._header_end = offset + _MAX_HEADER_BYTES

    def blocks(self, size_bytes: int) -> Iterator[bytes]:
        while size_bytes > 0:
            if not (block := self._read(min(size_bytes, MIB))):
                raise _damaged("it ends within a file")
            size_bytes -= len(block)
            yield block

    def drain(self) -> None:
        """gzip's checksum comes last."""
        while self._read(MIB):
            pass

    def _read(self, size_bytes: int) -> bytes:
        try:
            block = self._file.read(size_bytes)
        except _DAMAGE as error:
            raise _damaged(error) from None
        self._allowance.take(len(block))
        self._offset += len(block)
        return block


def _is_inside(path: PurePosixPath) -> bool:
    if path.is_absolute() or ".." in path.parts or not path.parts:
        return False
    name = bytes(path)
    longest = max(map(len, name.split(b"/")))
    if b"\0" in name or len(name) > _MAX_PATH_BYTES or longest > _MAX_NAME_BYTES:
        raise Refused(f"the name {str(path)[:80]!r} is too long, or holds a null character")
    return True


def _damaged(cause: object) -> Refused:
    return Refused(f"it is not a whole tar ({cause})")
