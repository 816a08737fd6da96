"""Moves files to and from the API a block at a time, with checksums."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq_workers.ports import Api, Files
from vmq_workers.storage.layout import partial

Check = Callable[[], None]
"""Called between blocks. It raises to give up."""


@contextmanager
def drafting(files: Files, path: Path) -> Iterator[Path]:
    """Yield a name to write under, which becomes `path` on success and is gone on failure."""
    draft = partial(path)
    try:
        yield draft
        files.rename(draft, path)
    except Exception:
        files.remove(draft)
        raise


def download(
    files: Files, blocks: Iterable[bytes], expected: SentFile, path: Path, check: Check
) -> None:
    tally = _Tally(expected.name, check)
    with drafting(files, path) as draft:
        files.write(draft, tally.count(blocks))
        if tally.sum() != expected:
            raise VmqError(f"{expected.name} arrived damaged: its size or checksum is wrong")
        files.sync(draft)


def upload(files: Files, api: Api, operation: int, path: Path, check: Check) -> SentFile:
    tally = _Tally(path.name, check)
    size_bytes = files.listing(path.parent)[path.name].size_bytes
    blocks = (files.read(path, offset, MIB) for offset in range(0, size_bytes, MIB))
    received = api.put_file(operation, path.name, size_bytes, tally.count(blocks))
    if received != tally.sum():
        raise VmqError(f"{path.name} reached the API damaged: its size or checksum is wrong")
    return received


class _Tally:
    def __init__(self, name: str, check: Check) -> None:
        self._name = name
        self._check = check
        self._hash = hashlib.sha256()
        self._size_bytes = 0

    def count(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._check()
            self._hash.update(block)
            self._size_bytes += len(block)
            yield block

    def sum(self) -> SentFile:
        return SentFile(self._name, self._size_bytes, self._hash.hexdigest())
