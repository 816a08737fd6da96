"""Remembers what was worked out from rows until they change, so that a pass reads only the news."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from vmq.scheduling.snapshot import Active, Holding, Host, Waiting

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")

Version = tuple[int, int, float]
"""A job's id, revision and time of change. A revision alone is used again after a rollback."""


class Memo(Generic[_Key, _Value]):
    """A key must change whenever its value would. Threads may share a memo."""

    def __init__(self) -> None:
        self._known: dict[_Key, _Value] = {}
        self._values: tuple[_Value, ...] = ()

    def values(
        self,
        keys: Sequence[_Key],
        work_out: Callable[[list[_Key]], Iterable[tuple[_Key, _Value]]],
        lasts: Callable[[_Value], bool] = lambda _: True,
    ) -> tuple[_Value, ...]:
        """Return the values in the order of the keys; the very same tuple while none changes."""
        known = self._known
        missing = [key for key in keys if key not in known]
        new = dict(work_out(missing)) if missing else {}
        current = {key: new[key] if key in new else known[key] for key in keys}
        values, before = tuple(current.values()), self._values
        if not new and values == before:
            values = before
        for key, value in new.items():
            if not lasts(value):
                del current[key]
        self._known, self._values = current, values
        return values


@dataclass(frozen=True)
class Memos:
    hosts: Memo[str, Host] = field(default_factory=Memo)
    waiting: Memo[Version, Waiting | None] = field(default_factory=Memo)
    booked: Memo[Version, tuple[Active | None, list[Holding]]] = field(default_factory=Memo)
