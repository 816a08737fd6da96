"""Reads a little of the disk inside a qcow2 image that has been checked."""

import tempfile
import zlib
from contextlib import suppress
from typing import BinaryIO

from vmq.model.errors import Refused
from vmq.store.disk_images import programs
from vmq.store.disk_images.programs import Budget
from vmq.store.disk_images.qcow2 import (
    COMPRESSED_BIT,
    OFFSET_BITS,
    SUBCLUSTERS,
    SUBCLUSTERS_BIT,
    ZERO_BIT,
    read_header,
)
from vmq.store.disk_images.raw import SECTOR_BYTES

_ZSTD_BIT = 1 << 3


class Qcow2Data:
    def __init__(self, file: BinaryIO, size_bytes: int, budget: Budget) -> None:
        file.seek(0)
        self._file, self._size_bytes, self._budget = file, size_bytes, budget
        self._header = read_header(file, size_bytes)
        self._cluster_bytes = 1 << self._header.cluster_bits

    def read(self, offset: int, size_bytes: int) -> bytes:
        first, skipped = divmod(offset, self._cluster_bytes)
        count = -(-(skipped + size_bytes) // self._cluster_bytes)
        clusters = (self._cluster(first + index) for index in range(count))
        data = b"".join(cluster.ljust(self._cluster_bytes, b"\0") for cluster in clusters)
        return data[skipped : skipped + size_bytes]

    def _cluster(self, index: int) -> bytes:
        """Zeros at its end may be left out."""
        header = self._header
        has_subclusters = header.features & SUBCLUSTERS_BIT
        entry_bytes = 16 if has_subclusters else 8
        table, position = divmod(index, self._cluster_bytes // entry_bytes)
        table_at = self._number(header.l1_at + table * 8) if table < header.l1_entries else 0
        if not table_at & OFFSET_BITS:
            return b""
        entry_at = (table_at & OFFSET_BITS) + position * entry_bytes
        entry = self._number(entry_at)
        if entry & COMPRESSED_BIT:
            return self._decompressed(entry)
        if entry & ZERO_BIT or not entry & OFFSET_BITS:
            return b""
        data = self._bytes(entry & OFFSET_BITS, self._cluster_bytes)
        if not has_subclusters:
            return data
        written, size = self._number(entry_at + 8), self._cluster_bytes // SUBCLUSTERS
        return b"".join(
            data[part * size : (part + 1) * size] if written >> part & 1 else bytes(size)
            for part in range(SUBCLUSTERS)
        )

    def _decompressed(self, entry: int) -> bytes:
        offset_bits = 70 - self._header.cluster_bits
        sectors = 1 + ((entry & (COMPRESSED_BIT - 1)) >> offset_bits)
        packed = self._bytes(entry & ((1 << offset_bits) - 1), sectors * SECTOR_BYTES)
        if self._header.features & _ZSTD_BIT:
            return self._from_zstd(packed)
        try:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, self._cluster_bytes)
        except zlib.error:
            raise Refused("it is a qcow2 image with damaged data; download it again") from None

    def _from_zstd(self, packed: bytes) -> bytes:
        """The start of the next cluster follows the frame, so zstd ends with an error."""
        data, command = b"", ("zstd", "--decompress", "--stdout")
        with tempfile.TemporaryFile() as file, suppress(Refused):
            file.write(packed)
            file.seek(0)
            with programs.running(command, "zstd data", self._budget, file) as output:
                data = output.read(self._cluster_bytes)
                output.close()
        return data

    def _number(self, offset: int) -> int:
        return int.from_bytes(self._bytes(offset, 8))

    def _bytes(self, offset: int, size_bytes: int) -> bytes:
        self._file.seek(min(offset, self._size_bytes))
        return self._file.read(size_bytes)
