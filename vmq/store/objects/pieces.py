"""Segments in a store that cannot append. Each is a series of objects, called NAME@START-END.

A short last piece is replaced by a longer one, so that a guest that writes line by line leaves few.
No key is ever given other bytes, and a piece is deleted only once a longer one holds all of it. So
writers need no lock: one that is late, or dies, leaves at most a piece that overlaps another.
"""

import math
import re
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from vmq.model.errors import NotFound
from vmq.store.objects import Entry

_SHORT_BYTES = 256 * 1024
_MAX_LISTINGS = 10_000
_TRIES = 5
_PIECE = re.compile(r"(.+)@(\d+)-(\d+)")


class Bucket(Protocol):
    def put_bytes(self, key: str, data: bytes) -> None: ...
    def read(self, key: str) -> Iterator[bytes]: ...
    def entries(self, prefix: str, after: str = "") -> Iterable[Entry]: ...
    def delete(self, keys: Collection[str]) -> None: ...


class _Piece(NamedTuple):
    start: int
    end: int

    def key(self, prefix: str, name: str) -> str:
        return f"{prefix}{name}@{self.start:015}-{self.end:015}"


@dataclass
class _Listing:
    """What this process knows to be under a prefix. There may be more by now."""

    segments: dict[str, list[_Piece]] = field(default_factory=dict)
    """In each, every piece begins at or before the end of the one before it, and ends later."""
    made_at: float | None = None
    is_behind: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    def length(self, name: str) -> int:
        pieces = self.segments.get(name)
        return pieces[-1].end if pieces else 0

    def age_s(self) -> float:
        return math.inf if self.is_behind else time.monotonic() - (self.made_at or 0.0)


class PieceSegments:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self._listings: dict[str, _Listing] = {}
        """The one that was used last comes last."""
        self._lock = threading.Lock()

    def lengths(self, prefix: str, max_age_s: float = 0.0) -> dict[str, int]:
        with self._listing(prefix) as listing:
            if listing.made_at is None or listing.age_s() > max_age_s:
                self._list_all(prefix, listing)
            return {name: listing.length(name) for name in sorted(listing.segments)}

    def append(self, prefix: str, name: str, offset: int, data: bytes) -> int:
        with self._listing(prefix) as listing:
            if offset > listing.length(name) or (listing.segments and name not in listing.segments):
                # Another process may have taken what came in between.
                self._list_from(prefix, listing, min(name, max(listing.segments, default="")))
            length, end = listing.length(name), offset + len(data)
            if not offset <= length < end:
                return length
            self._extend(prefix, name, listing, _Piece(length, end), data[length - offset :])
            return end

    def read(self, prefix: str, name: str, start: int, end: int) -> bytes:
        for is_again in range(_TRIES):
            with self._listing(prefix) as listing:
                if is_again or listing.length(name) < end:
                    self._list_all(prefix, listing)
                pieces = list(listing.segments.get(name, ()))
            if not pieces or pieces[-1].end < end:
                break
            with suppress(NotFound):  # the last piece has been replaced
                return b"".join(self._ranges(prefix, name, pieces, start, end))
        raise NotFound("the output was deleted while it was being read")

    def expect_more(self, prefix: str) -> None:
        with self._lock:
            if listing := self._listings.get(prefix):
                listing.is_behind = True

    def _extend(self, prefix: str, name: str, listing: _Listing, new: _Piece, data: bytes) -> None:
        pieces, replaced = listing.segments.get(name, []), []
        if pieces and (last := pieces[-1]).end - last.start < _SHORT_BYTES:
            with suppress(NotFound):  # another process has replaced it
                data = self._get(last.key(prefix, name)) + data
                pieces, replaced = pieces[:-1], [last.key(prefix, name)]
                new = _Piece(last.start, new.end)
        self._bucket.put_bytes(new.key(prefix, name), data)
        listing.segments[name] = [*pieces, new]
        self._bucket.delete(replaced)

    def _ranges(
        self, prefix: str, name: str, pieces: list[_Piece], start: int, end: int
    ) -> Iterator[bytes]:
        for piece in pieces:
            if start < min(piece.end, end):
                yield self._get(piece.key(prefix, name))[start - piece.start : end - piece.start]
                start = piece.end

    def _get(self, key: str) -> bytes:
        return b"".join(self._bucket.read(key))

    def _list_all(self, prefix: str, listing: _Listing) -> None:
        # Cleared first, so that a hint that comes meanwhile is kept.
        began_at, listing.made_at, listing.is_behind = time.monotonic(), None, False
        self._list_from(prefix, listing, "")
        listing.made_at = began_at

    def _list_from(self, prefix: str, listing: _Listing, first: str) -> None:
        segments = {name: pieces for name, pieces in listing.segments.items() if name < first}
        for entry in self._bucket.entries(prefix, after=prefix + first if first else ""):
            if match := _PIECE.fullmatch(entry.key.removeprefix(prefix)):
                _add(segments.setdefault(match[1], []), _Piece(int(match[2]), int(match[3])))
        listing.segments = segments

    @contextmanager
    def _listing(self, prefix: str) -> Iterator[_Listing]:
        with self._lock:
            listing = self._listings.pop(prefix, _Listing())
            self._listings[prefix] = listing
            if len(self._listings) > _MAX_LISTINGS:
                del self._listings[next(iter(self._listings))]
        with listing.lock:
            yield listing


def _add(pieces: list[_Piece], piece: _Piece) -> None:
    """They come in the order of their keys. One that adds nothing, or after a gap, is left out."""
    if piece.start <= (pieces[-1].end if pieces else 0) < piece.end:
        if pieces and pieces[-1].start == piece.start:
            pieces.pop()
        pieces.append(piece)
