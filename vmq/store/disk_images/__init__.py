"""Turns a file as it was published into a whole raw or qcow2 disk that names no other file.

Only packed and converted images need other programs. A refusal speaks of the file as "it".
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from vmq.model.errors import Refused
from vmq.model.vms import ImageFormat
from vmq.store.disk_images import conversion, programs, qcow2, raw
from vmq.store.disk_images.programs import Budget
from vmq.store.disk_images.signatures import HEAD_BYTES, Compression, Container, identify
from vmq.store.files import Files, Received


@contextmanager
def prepared(given: Received, files: Files, budget: Budget) -> Iterator[Received]:
    """The file unpacked and converted, as far as it needs to be, for `inspect`."""
    with ExitStack() as scratch:
        file, kind = given, identify(_head(given.path))
        if isinstance(kind, Compression):
            with closing(programs.unpack(file.path, kind, budget)) as blocks:
                first = next(blocks, b"")
                kind = _identify_unpacked(first[:HEAD_BYTES], kind)
                file = scratch.enter_context(files.receiving(chain([first], blocks), sparse=True))
        if isinstance(kind, Container):
            target = scratch.enter_context(files.scratch())
            conversion.to_qcow2(file.path, kind, target, budget)
            file = Received.of(target)
        yield file


def inspect(path: Path) -> tuple[ImageFormat, int]:
    """Return the format and the size of the disk in bytes, or refuse the file."""
    head, size_bytes = _head(path), path.stat().st_size
    kind = identify(head)
    if kind is ImageFormat.QCOW2:
        with path.open("rb") as file:
            return kind, qcow2.check(file, size_bytes)
    if kind is not ImageFormat.RAW:
        raise Refused(f"it is {kind} data, not a raw or qcow2 disk")
    raw.check(head, size_bytes)
    return kind, size_bytes


def _identify_unpacked(head: bytes, packing: Compression) -> ImageFormat | Container:
    try:
        kind = identify(head)
    except Refused as refusal:
        raise Refused(f"once unpacked with {packing}, {refusal}") from None
    if isinstance(kind, Compression):
        raise Refused(f"it is compressed with {kind} and again with {packing}; unpack it first")
    return kind


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)
