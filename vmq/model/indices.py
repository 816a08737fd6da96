"""The indices of an array's tasks, written like `0-99:2,200`.

A task's position is its place among them, from 0.
"""

import re
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from itertools import accumulate, chain

from vmq.model.errors import Invalid, TooLarge

MAX_TASKS = 1_000_000
_MAX_RANGES = 10_000
_RANGE = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9})(?:\s*:\s*([0-9]{1,9}))?)?")


class Indices:
    def __init__(self, ranges: list[range]) -> None:
        self._ranges = ranges
        self._starts = [0, *accumulate(map(len, ranges))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, position: int) -> int:
        which = bisect_right(self._starts, position) - 1
        return self._ranges[which][position - self._starts[which]]

    def position_of(self, index: int) -> int | None:
        for start, each in zip(self._starts, self._ranges, strict=False):
            if index in each:
                return start + each.index(index)
        return None

    def is_same_as(self, other: "Indices") -> bool:
        """In the same order too."""
        return self._ranges == other._ranges or self._all() == other._all()

    def check_distinct(self) -> None:
        if len(self._ranges) > 1 and len(set(every := self._all())) < len(every):
            ((index, _),) = Counter(every).most_common(1)
            raise Invalid(f"the array has the index {index} more than once")

    def _all(self) -> list[int]:
        return list(chain.from_iterable(self._ranges))


@lru_cache(maxsize=64)
def parse_indices(text: str) -> Indices:
    if text.count(",") >= _MAX_RANGES:
        raise TooLarge(f"an array's indices may be written in at most {_MAX_RANGES:,} parts")
    indices = Indices([_parse_range(part.strip()) for part in text.split(",")])
    check_size(len(indices))
    return indices


def check_size(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise TooLarge(f"an array may have at most {MAX_TASKS:,} tasks, not {tasks:,}")


def _parse_range(text: str) -> range:
    if not (match := _RANGE.fullmatch(text)):
        advice = "give the limit with --throttle" if "%" in text else "write it like 0-99:2,200"
        raise Invalid(f"{text[:40]!r} is not a range of indices; {advice}")
    first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
    if last < first or step == 0:
        raise Invalid(f"the range {text} has no indices; it must rise, in steps of 1 or more")
    return range(first, last + 1, step)
