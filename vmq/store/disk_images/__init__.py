"""Turns a file as it was published into a whole raw or qcow2 disk that names no other file.

Only packed and converted images need other programs. A refusal speaks of the file as "it".
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from vmq.model.errors import Refused
from vmq.model.vms import ImageFormat
from vmq.store.disk_images import booting, conversion, programs, qcow2, raw
from vmq.store.disk_images.programs import Budget
from vmq.store.disk_images.qcow2_data import Qcow2Data
from vmq.store.disk_images.signatures import (
    HEAD_BYTES,
    QCOW2_MAGIC,
    Compression,
    Container,
    identify,
)
from vmq.store.scratch import Received, Scratch


@contextmanager
def prepared(
    given: Received,
    scratch: Scratch,
    budget: Budget,
    metered: Callable[[Iterable[bytes]], Iterable[bytes]] = iter,
) -> Iterator[Received]:
    """The file unpacked and converted, as far as it needs to be. What is no disk is refused.

    What is unpacked passes through `metered`, which may refuse it.
    """
    with ExitStack() as made:
        file, kind = given, identify(_head(given.path))
        if isinstance(kind, Compression):
            with closing(programs.unpack(file.path, kind, budget)) as blocks:
                first = next(blocks, b"")
                kind = _identify_unpacked(first[:HEAD_BYTES], kind)
                unpacked = metered(chain([first], blocks))
                file = made.enter_context(scratch.receiving(unpacked, sparse=True))
        if isinstance(kind, Container):
            target = made.enter_context(scratch.file())
            conversion.to_qcow2(file.path, kind, target, budget)
            file = Received.of(target)
        elif kind is ImageFormat.RAW:
            raw.check(_head(file.path), file.size_bytes)
        yield file


def inspect(path: Path) -> tuple[ImageFormat, int]:
    """Return the format and the size of the disk in bytes, or refuse a bad qcow2."""
    size_bytes = path.stat().st_size
    if not _head(path).startswith(QCOW2_MAGIC):
        return ImageFormat.RAW, size_bytes
    with path.open("rb") as file:
        return ImageFormat.QCOW2, qcow2.check(file, size_bytes)


def needs_uefi(path: Path, kind: ImageFormat, budget: Budget) -> bool:
    """Whether only UEFI can boot a disk that has been inspected."""
    file_bytes = path.stat().st_size
    with path.open("rb") as file:

        def read_raw(offset: int, size_bytes: int) -> bytes:
            file.seek(min(offset, file_bytes))
            return file.read(size_bytes).ljust(size_bytes, b"\0")

        is_raw = kind is ImageFormat.RAW
        return booting.needs_uefi(read_raw if is_raw else Qcow2Data(file, file_bytes, budget).read)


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
