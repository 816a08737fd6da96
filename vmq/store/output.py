"""What guests have written, as one file for each segment that a host sent."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from vmq.messaging.transfers import Chunk
from vmq.model.errors import TooLarge
from vmq.model.units import MIB, format_size

_TRUNCATION_NOTE = "~cut-off"
"""Sorts after every segment."""


class Output:
    def __init__(self, data_dir: Path, max_mib: int) -> None:
        self._root = data_dir / "output"
        self._max_mib = max_mib
        self._root.mkdir(0o700, parents=True, exist_ok=True)

    def add(self, chunk: Chunk) -> int:
        """Return how much of the chunk's segment has arrived. Adding a chunk twice is harmless."""
        folder = self._root / chunk.vm / chunk.stream
        folder.mkdir(parents=True, exist_ok=True)
        sizes = self._sizes(folder)
        path = folder / f"{chunk.number:020}.{chunk.part:010}"
        arrived, end = sizes.get(path, 0), chunk.offset + len(chunk.data)
        if sum(sizes.values()) >= self._max_mib * MIB:
            note = f"\n[vmq keeps no more than {format_size(self._max_mib)} of this output]\n"
            (folder / _TRUNCATION_NOTE).write_text(note)
            return end
        if chunk.offset > arrived:
            return arrived
        path.touch(0o600)
        with path.open("r+b") as file:
            file.seek(chunk.offset)
            file.write(chunk.data)
        return max(arrived, end)

    def read(self, vm: str, stream: str, offset: int, max_bytes: int) -> tuple[bytes, int]:
        """Return a piece of the stream, and its whole length."""
        sizes = self._sizes(self._root / vm / stream)
        data = b""
        for path, size in sizes.items():
            if offset < size and len(data) < max_bytes:
                with path.open("rb") as file:
                    file.seek(offset)
                    data += file.read(min(size - offset, max_bytes - len(data)))
            offset = max(offset - size, 0)
        return data, sum(sizes.values())

    def size(self, vm: str, stream: str) -> int:
        return sum(self._sizes(self._root / vm / stream).values())

    def blocks(self, vm: str, stream: str) -> Iterator[bytes]:
        """All of a stream that its guest has finished. One that was cut off is `TooLarge`."""
        folder = self._root / vm / stream
        if (folder / _TRUNCATION_NOTE).exists():
            limit = format_size(self._max_mib)
            raise TooLarge(f"a guest sent more than the limit of {limit} for one output")
        for path in self._sizes(folder):
            with path.open("rb") as file:
                while block := file.read(MIB):
                    yield block

    def discard(self, vm: str, stream: str) -> None:
        shutil.rmtree(self._root / vm / stream, ignore_errors=True)

    def prune(self, in_use: Collection[str], older_than: float) -> None:
        for folder in self._root.iterdir():
            written = (path.stat().st_mtime for path in folder.glob("*/*"))
            if folder.name not in in_use and max(written, default=older_than) < older_than:
                shutil.rmtree(folder)

    @staticmethod
    def _sizes(folder: Path) -> dict[Path, int]:
        return {path: path.stat().st_size for path in sorted(folder.glob("*"))}
