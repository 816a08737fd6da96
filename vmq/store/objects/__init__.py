"""The store, which holds all that is too large for the database: a folder, or an S3 bucket.

Any number of APIs use one store at once. A key is like a relative path, and a prefix ends in "/".
Never call the store in a transaction, which would last for as long as the store takes to fail.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vmq.messaging.transfers import SignedRequest


@dataclass(frozen=True, slots=True)
class Entry:
    key: str
    size_bytes: int
    modified_at: float
    """By the store's clock."""


class Segments(Protocol):
    """Files that only grow. Whoever writes to one writes the same bytes at the same offset."""

    def lengths(self, prefix: str, max_age_s: float = 0.0) -> dict[str, int]:
        """By name, in order. They may be `max_age_s` old, unless `expect_more` was called since."""

    def append(self, prefix: str, name: str, offset: int, data: bytes) -> int:
        """Return the segment's length. What would leave a gap is not written."""

    def read(self, prefix: str, name: str, start: int, end: int) -> bytes:
        """A range that `lengths` has shown. Raises `NotFound` if it has been deleted."""

    def expect_more(self, prefix: str) -> None:
        """Another process has appended. This does not block."""


class Signer(Protocol):
    """Lets hosts and clients move bytes themselves. Each request is for one object, and expires.

    An upload is sent in parts, and is no object until it is completed. That ends its requests.
    """

    lifetime_s: float

    def sign_get(self, key: str) -> str: ...

    def begin(self, key: str) -> str:
        """Return the id of a new upload."""

    def sign_part(self, key: str, upload: str, number: int, size_bytes: int) -> SignedRequest:
        """A PUT that the store takes only with a body of that size. The first number is 1."""

    def complete(self, key: str, upload: str) -> None:
        """Join the parts that have arrived, unless that has been done."""

    def abort(self, key: str, upload: str) -> None: ...

    def uploads(self) -> list[tuple[str, str]]:
        """The key and id of each that is neither completed nor aborted, the API's own too."""

    def count_parts(self, key: str, upload: str) -> int: ...

    def copy(self, key: str, new_key: str) -> None:
        """Within the store."""


class Store(Protocol):
    """A bucket raises `StoreAway` for any failure, and a folder `OSError`."""

    name: str
    """Where it is, for admins."""
    is_remote: bool
    """Whether each call is a request, which takes time and may be charged for."""

    @property
    def failures(self) -> int:
        """How many calls have raised `StoreAway`."""

    @property
    def segments(self) -> Segments: ...

    @property
    def signer(self) -> Signer | None: ...

    def put(self, key: str, file: Path) -> None:
        """Store a scratch file that has been synced, durably, and whole or not at all."""

    def put_bytes(self, key: str, data: bytes) -> None:
        """Likewise, for what is small."""

    def size(self, key: str) -> int | None:
        """None if there is no such object."""

    def read(self, key: str) -> Iterator[bytes]:
        """Raises `NotFound` if there is no such object."""

    def path(self, key: str) -> Path | None:
        """The object's file, if it has one on this machine."""

    def entries(self, prefix: str) -> Iterable[Entry]:
        """At any depth. Those of one folder come together."""

    def delete(self, keys: Collection[str]) -> None:
        """It is no error if they are gone."""
