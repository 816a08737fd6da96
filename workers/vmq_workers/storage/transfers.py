"""Moves files to and from the store a block at a time, with checksums."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq_workers.layout import partial_path
from vmq_workers.ports import Api, Files

Check = Callable[[], None]
"""Called between blocks. It raises to abort the transfer."""


@contextmanager
def writing_atomically(files: Files, path: Path) -> Iterator[Path]:
    """Yield a name to write under, which becomes `path` on success and is gone on failure."""
    partial = partial_path(path)
    try:
        yield partial
        files.rename(partial, path)
    except Exception:
        files.remove(partial)
        raise


def download(
    files: Files, blocks: Iterable[bytes], expected: SentFile, path: Path, check: Check
) -> None:
    checksum = _Checksum(expected.name, check)
    with writing_atomically(files, path) as partial:
        files.write(partial, checksum.feed(blocks))
        if checksum.result() != expected:
            raise VmqError(f"{expected.name} arrived damaged: its size or checksum is wrong")
        files.sync(partial)


def upload(files: Files, api: Api, operation: int, path: Path, check: Check) -> SentFile:
    checksum = _Checksum(path.name, check)
    size_bytes = files.listing(path.parent)[path.name].size_bytes
    blocks = (files.read(path, offset, MIB) for offset in range(0, size_bytes, MIB))
    received = api.put_file(operation, path.name, size_bytes, checksum.feed(blocks))
    if received != checksum.result():
        raise VmqError(f"{path.name} reached the API damaged: its size or checksum is wrong")
    return received


class _Checksum:
    def __init__(self, name: str, check: Check) -> None:
        self._name = name
        self._check = check
        self._hash = hashlib.sha256()
        self._size_bytes = 0

    def feed(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._check()
            self._hash.update(block)
            self._size_bytes += len(block)
            yield block

    def result(self) -> SentFile:
        return SentFile(self._name, self._size_bytes, self._hash.hexdigest())
