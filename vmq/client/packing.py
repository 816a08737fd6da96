"""Turns a folder into a tar, as a stream, without what its `.vmqignore` files name."""

import io
import posixpath
import tarfile
from collections.abc import Iterator
from pathlib import Path

from vmq.client.ignore_files import IGNORE_FILE, names_in
from vmq.model.errors import Invalid, Refused
from vmq.model.units import MIB

_EARLIEST_FOLDER_TIME = 946_684_800
"""The year 2000. GNU tar warns of a time of 0."""


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


class FolderTar:
    """The same files, with the same times and modes, always give the same bytes."""

    def __init__(self, folder: Path, root: str = ".", slack_bytes: int = 0) -> None:
        """The folder is called `root` in the tar, which ends with `slack_bytes` more zeros."""
        folder = folder.resolve()
        self._end_bytes = 2 * tarfile.BLOCKSIZE + slack_bytes
        with tarfile.open(fileobj=io.BytesIO(), mode="w") as tar:
            described = (
                (folder / name, tar.gettarinfo(folder / name, f"{root}/{name}".rstrip("/")))
                for name in ("", *names_in(folder))
            )
            self._members = [(path, header) for path, header in described if header]  # no sockets
        # A folder's own time would change with the files in it that are ignored.
        times = [header.mtime for _, header in self._members if not header.isdir()]
        folder_time = max(_EARLIEST_FOLDER_TIME, *times, 0)
        for _, header in self._members:
            as_root(header)
            header.mtime = folder_time if header.isdir() else header.mtime

    @property
    def size_bytes(self) -> int:
        return self._end_bytes + sum(
            len(header.tobuf(tarfile.GNU_FORMAT)) + header.size + -header.size % tarfile.BLOCKSIZE
            for _, header in self._members
        )

    def check_links_stay_inside(self) -> None:
        for path, header in self._members:
            target = posixpath.join(posixpath.dirname(header.name), header.linkname)
            if header.issym() and posixpath.normpath(target).split("/")[0] in ("", ".."):
                raise Invalid(
                    f"{path} links to {header.linkname}, which no guest will have; make the link "
                    f"relative, put a copy in its place, or name it in {IGNORE_FILE}"
                )

    def blocks(self) -> Iterator[bytes]:
        """Of about a MiB each."""
        gathered = bytearray()
        for path, header in self._members:
            gathered += header.tobuf(tarfile.GNU_FORMAT)
            for block in _content(path, header.size):
                gathered += block
                if len(gathered) >= MIB:
                    yield bytes(gathered)
                    gathered.clear()
            gathered += bytes(-header.size % tarfile.BLOCKSIZE)
        yield bytes(gathered) + bytes(self._end_bytes)


def _content(path: Path, size_bytes: int) -> Iterator[bytes]:
    if not size_bytes:
        return
    with path.open("rb") as file:
        while size_bytes:
            if not (block := file.read(min(size_bytes, MIB))):
                raise Refused(f"{path} shrank while it was being read; try again")
            size_bytes -= len(block)
            yield block
