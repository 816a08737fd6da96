"""What has become of each task of an array, in one byte for each.

So a million tasks are counted, cancelled or queued again in a few milliseconds, and need no rows.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from vmq.model.results import Result
from vmq.model.states import State

PENDING = "pending"
"""The task waits for its turn to join the queue."""

Status = str
"""`PENDING`, a task's result or, until it has one, its state."""

_CODES: Mapping[Status, bytes] = {
    PENDING: b".",
    State.QUEUED: b"q",
    State.HELD: b"h",
    State.STARTING: b"a",
    State.RUNNING: b"r",
    State.PAUSED: b"p",
    State.SUSPENDING: b"v",
    State.SUSPENDED: b"s",
    State.RESUMING: b"e",
    State.MIGRATING: b"m",
    State.STOPPING: b"o",
    State.UNKNOWN: b"u",
    State.DONE: b"d",
    Result.SUCCEEDED: b"S",
    Result.FAILED: b"F",
    Result.TIMED_OUT: b"T",
    Result.CANCELLED: b"C",
    Result.LOST: b"L",
}
"""These are stored, and must not change."""
_STATUSES = {code[0]: status for status, code in _CODES.items()}
STATUSES = frozenset(_CODES)


@dataclass(frozen=True)
class TaskTable:
    codes: bytes
    """By position."""

    @classmethod
    def of_size(cls, tasks: int) -> Self:
        return cls(_CODES[PENDING] * tasks)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int) -> Status:
        return _STATUSES[self.codes[position]]

    @cached_property
    def counts(self) -> dict[Status, int]:
        """Without zeros."""
        codes = self.codes
        return {status: codes.count(code) for status, code in _CODES.items() if code in codes}

    def count(self, statuses: Collection[Status]) -> int:
        return sum(count for status, count in self.counts.items() if status in statuses)

    def result_at(self, position: int) -> Result | None:
        status = self[position]
        return status if isinstance(status, Result) else None

    def positions(self, statuses: Collection[Status], first: int = 0) -> Iterator[int]:
        """Of the tasks that have any of these statuses."""
        if wanted := _joined(STATUSES.intersection(statuses)):
            found = re.compile(b"[%s]" % wanted).finditer(self.codes, first)
            yield from (match.start() for match in found)

    def with_status(self, position: int, status: Status) -> Self:
        return type(self)(self.codes[:position] + _CODES[status] + self.codes[position + 1 :])

    def with_all(self, old: Collection[Status], new: Status) -> Self:
        return type(self)(
            self.codes.translate(bytes.maketrans(_joined(old), _CODES[new] * len(old)))
        )

    def only_where(self, other: Self, statuses: Collection[Status]) -> Self:
        """Blank out each task unless its counterpart in `other` has one of these statuses."""
        wanted = _joined(statuses)
        mask = other.codes.translate(bytes(0xFF * (code in wanted) for code in range(256)))
        kept = int.from_bytes(self.codes) & int.from_bytes(mask)
        return type(self)(kept.to_bytes(len(self)))


def _joined(statuses: Collection[Status]) -> bytes:
    return b"".join(_CODES[status] for status in statuses)
