"""What guests have written. A stream is a series of segments, under `output/VM/STREAM/`."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import TypeVar

from vmq.messaging.transfers import Chunk
from vmq.model.errors import NotFound, Refused, TooLarge
from vmq.model.units import MIB, format_size
from vmq.store.objects import Store

_T = TypeVar("_T")

OUTPUT = "output/"
_TRUNCATION_NOTE = "~cut-off"
"""Sorts after every segment."""
_KEY = re.compile(rf"{OUTPUT}[^/]+/[^/]+/(\d{{20}}\.\d{{10}}|{_TRUNCATION_NOTE})")
"""How the key of a segment, or of a piece of one, begins."""
_MAX_AGE_S = 2.0
"""How late more of a stream may be noticed, if the hint that it has grown is lost."""
_BLOCK_BYTES = 4 * MIB
_AT_ONCE = 16


class Output:
    def __init__(self, store: Store, max_mib: int) -> None:
        self._store, self._segments = store, store.segments
        self._max_mib = max_mib

    def add(self, chunk: Chunk) -> int:
        """Return how much of the chunk's segment has arrived. Adding a chunk twice is harmless."""
        prefix = _prefix(chunk.vm, chunk.stream)
        if sum(self._segments.lengths(prefix, math.inf).values()) < self._max_mib * MIB:
            name = f"{chunk.number:020}.{chunk.part:010}"
            return self._segments.append(prefix, name, chunk.offset, chunk.data)
        if _TRUNCATION_NOTE not in self._segments.lengths(prefix, math.inf):
            note = f"\n[vmq keeps no more than {format_size(self._max_mib)} of this output]\n"
            self._segments.append(prefix, _TRUNCATION_NOTE, 0, note.encode())
        return chunk.offset + len(chunk.data)

    def add_all(self, chunks: Sequence[Chunk]) -> list[int]:
        """Each VM's in their order, so that its status never comes before its results."""
        places, lengths = defaultdict(list), [0] * len(chunks)
        for place, chunk in enumerate(chunks):
            places[chunk.vm].append(place)

        def add_those_of(vm: str) -> None:
            for place in places[vm]:
                lengths[place] = self.add(chunks[place])

        self._for_each(places, add_those_of)
        return lengths

    def expect_more(self, streams: Iterable[tuple[str, str]]) -> None:
        """Another API has added to these streams, each given by its VM and its name."""
        for vm, stream in streams:
            self._segments.expect_more(_prefix(vm, stream))

    def read(
        self, vm: str, stream: str, offset: int, max_bytes: int, *, is_polled: bool = False
    ) -> tuple[bytes, int]:
        """Return a piece of the stream, and its whole length.

        A reader that `is_polled` will ask again, so it may be told of the end a moment late.
        """
        prefix = _prefix(vm, stream)
        may_be_old = is_polled or (
            self._store.is_remote and offset and self.size(vm, stream) > offset + max_bytes
        )
        lengths = self._segments.lengths(prefix, _MAX_AGE_S if may_be_old else 0.0)
        data = b""
        for name, length in lengths.items():
            if offset < length and len(data) < max_bytes:
                end = min(length, offset + max_bytes - len(data))
                data += self._segments.read(prefix, name, offset, end)
            offset = max(offset - length, 0)
        return data, sum(lengths.values())

    def beginnings(self, vms: Collection[str], stream: str, max_bytes: int) -> dict[str, bytes]:
        return self._for_each(vms, lambda vm: self.read(vm, stream, 0, max_bytes)[0])

    def size(self, vm: str, stream: str) -> int:
        """For polling: it may be a moment old."""
        return sum(self._segments.lengths(_prefix(vm, stream), _MAX_AGE_S).values())

    def blocks(self, vm: str, stream: str) -> Iterator[bytes]:
        """All of a stream that its guest has finished. One that was cut off is `TooLarge`."""
        lengths = self._segments.lengths(prefix := _prefix(vm, stream))
        if _TRUNCATION_NOTE in lengths:
            limit = format_size(self._max_mib)
            raise TooLarge(f"a guest sent more than the limit of {limit} for one output")
        try:
            for name, length in lengths.items():
                for start in range(0, length, _BLOCK_BYTES):
                    yield self._segments.read(
                        prefix, name, start, min(start + _BLOCK_BYTES, length)
                    )
        except NotFound as error:
            raise Refused(str(error)) from None

    def discard(self, vm: str, stream: str) -> None:
        self._store.delete([entry.key for entry in self._store.entries(_prefix(vm, stream))])
        self.expect_more([(vm, stream)])

    def prune(self, in_use: Collection[str], older_than: float) -> None:
        ours = (entry for entry in self._store.entries(OUTPUT) if _KEY.match(entry.key))
        for vm, group in groupby(ours, lambda entry: entry.key.split("/")[1]):
            entries = list(group)
            if vm not in in_use and max(entry.modified_at for entry in entries) < older_than:
                self._store.delete([entry.key for entry in entries])

    def _for_each(self, vms: Collection[str], work: Callable[[str], _T]) -> dict[str, _T]:
        """A host waits only seconds for its answer, and may send the output of a hundred VMs."""
        if not self._store.is_remote or len(vms) < 2:
            return {vm: work(vm) for vm in vms}
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            return dict(zip(vms, threads.map(work, vms), strict=True))


def _prefix(vm: str, stream: str) -> str:
    return f"{OUTPUT}{vm}/{stream}/"
