"""Checks that a qcow2 image is whole, and names no other file.

QEMU reads zeros past the end of a file, and `qemu-img check` lets up to a cluster be missing. So
this follows the image's tables itself, which also spares the control node qemu-img.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmq.model.errors import Refused
from vmq.model.units import MAX_SIZE_MIB, MIB
from vmq.store.disk_images.raw import SECTOR_BYTES, cut_short

_HEADER = struct.Struct(">4xIQ4xIQIIQQI4xQQ20xI")
_EXTENSION = struct.Struct(">II")
_VERSION_2_HEADER_BYTES = 72
_CORRUPT_BIT, _EXTERNAL_DATA_BIT, SUBCLUSTERS_BIT = 1 << 1, 1 << 2, 1 << 4
_DATA_FILE_EXTENSION = int.from_bytes(b"DATA")
_MAX_EXTENSIONS = 64
_MAX_TABLE_BYTES = 32 * MIB
OFFSET_BITS = 0x00FF_FFFF_FFFF_FE00
COMPRESSED_BIT, ZERO_BIT = 1 << 62, 1
SUBCLUSTERS = 32
_WHAT = "a qcow2 image"
_DAMAGED = "it is a qcow2 image that is damaged, or of an unknown version; download it again"

_Entries = NDArray[np.uint64]


class _Header(NamedTuple):
    version: int
    backing_at: int
    cluster_bits: int
    disk_bytes: int
    cipher: int
    l1_entries: int
    l1_at: int
    refcounts_at: int
    refcount_clusters: int
    snapshots_at: int
    features: int
    header_bytes: int


def check(file: BinaryIO, size_bytes: int) -> int:
    """Return the size of the disk in bytes."""
    header = read_header(file, size_bytes)
    # A file that an image names would be opened on the host, with the hypervisor's rights.
    if header.backing_at:
        raise Refused("it names a backing file; flatten it with `qemu-img convert` first")
    if header.features & _EXTERNAL_DATA_BIT or _DATA_FILE_EXTENSION in _extensions(file, header):
        raise Refused("it names a data file; flatten it with `qemu-img convert` first")
    if header.cipher:
        raise Refused("it is an encrypted qcow2 image, which hosts could not read; decrypt it")
    if header.features & _CORRUPT_BIT:
        raise Refused("it is a qcow2 image that is marked corrupt; try `qemu-img check -r all`")
    for end in _ends(file, header, size_bytes):
        if end > size_bytes:
            raise cut_short(_WHAT, size_bytes, end)
    return header.disk_bytes


def read_header(file: BinaryIO, size_bytes: int) -> _Header:
    if size_bytes < _HEADER.size:
        raise cut_short(_WHAT, size_bytes, _HEADER.size)
    header = _Header(*_HEADER.unpack(file.read(_HEADER.size)))
    if header.version == 2:
        header = header._replace(features=0, header_bytes=_VERSION_2_HEADER_BYTES)
    if not (
        header.version in (2, 3)
        and 9 <= header.cluster_bits <= 21
        and 0 < header.disk_bytes <= MAX_SIZE_MIB * MIB
        and 0 < header.l1_entries * 8 <= _MAX_TABLE_BYTES
        and 0 < header.refcount_clusters << header.cluster_bits <= _MAX_TABLE_BYTES
    ):
        raise Refused(_DAMAGED)
    return header


def _extensions(file: BinaryIO, header: _Header) -> list[int]:
    kinds: list[int] = []
    offset = header.header_bytes
    while len(kinds) < _MAX_EXTENSIONS:
        file.seek(offset)
        kind, length = _EXTENSION.unpack(file.read(_EXTENSION.size).ljust(_EXTENSION.size, b"\0"))
        if not kind:
            return kinds
        kinds.append(kind)
        offset += _EXTENSION.size + -(-length // 8) * 8
    raise Refused(_DAMAGED)


def _ends(file: BinaryIO, header: _Header, size_bytes: int) -> Iterator[int]:
    """Where the parts of the image end in the file. A table's end comes before it is read."""
    cluster_bytes = 1 << header.cluster_bits
    refcounts_bytes = header.refcount_clusters * cluster_bytes
    yield max(header.l1_at + header.l1_entries * 8, header.refcounts_at + refcounts_bytes)
    l1 = _table(file, header.l1_at, header.l1_entries * 8) & OFFSET_BITS
    refcounts = _table(file, header.refcounts_at, refcounts_bytes) & OFFSET_BITS
    yield max(int(l1.max()) + cluster_bytes, int(refcounts.max()) + cluster_bytes)
    yield header.snapshots_at + 1

    in_use = np.flatnonzero(l1)
    if len(in_use) * cluster_bytes > size_bytes:
        raise Refused(_DAMAGED)
    for index in map(int, in_use):
        l2 = _table(file, int(l1[index]), cluster_bytes)
        bitmaps = None
        if header.features & SUBCLUSTERS_BIT:
            l2, bitmaps = l2[::2], l2[1::2]
        is_compressed = l2 & COMPRESSED_BIT > 0
        yield _end_of_compressed(l2[is_compressed], header.cluster_bits)
        offsets = np.where(is_compressed | (l2 & ZERO_BIT > 0), 0, l2 & OFFSET_BITS)
        if offsets[last := int(offsets.argmax())]:
            # The last cluster may be written only as far as the disk or its subclusters go.
            left_bytes = header.disk_bytes - (index * len(l2) + last) * cluster_bytes
            parts = SUBCLUSTERS if bitmaps is None else (int(bitmaps[last]) % 2**32).bit_length()
            yield int(offsets[last]) + min(cluster_bytes * parts // SUBCLUSTERS, left_bytes)


def _end_of_compressed(entries: _Entries, cluster_bits: int) -> int:
    """An entry has an offset and a count of further sectors, the last of which need not be full."""
    offset_bits = 70 - cluster_bits
    first = (entries & ((1 << offset_bits) - 1)) // SECTOR_BYTES
    more = (entries & (COMPRESSED_BIT - 1)) >> offset_bits
    return int((first + more).max(initial=0)) * SECTOR_BYTES + 1


def _table(file: BinaryIO, offset: int, size_bytes: int) -> _Entries:
    file.seek(offset)
    return np.frombuffer(file.read(size_bytes), ">u8").astype(np.uint64)
