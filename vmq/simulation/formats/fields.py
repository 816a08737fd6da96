"""Parses the numbers in a workload file of any format. An error names its line."""

import math

from vmq.model.errors import BadLine

MAX_NUMBER = 10**10


def number(text: str, what: str, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        hint = "; write it with a decimal point and no grouping" if "," in text else ""
        raise BadLine(line, f"{what} must be a number, not {text[:40]!r}{hint}")
    if abs(value) > MAX_NUMBER:
        raise BadLine(line, f"{what} is {text[:40]}; the limit is {MAX_NUMBER:,}")
    return value


def whole(text: str, what: str, line: int, minimum: int = -MAX_NUMBER) -> int:
    value = number(text, what, line)
    if not value.is_integer():
        raise BadLine(line, f"{what} must be a whole number, not {text[:40]!r}")
    if value < minimum:
        raise BadLine(line, f"{what} must be at least {minimum}, not {text[:40]}")
    return int(value)


class JobNumbers:
    """A schedule names jobs by their numbers, so no two may share one."""

    def __init__(self) -> None:
        self._lines: dict[int, int] = {}

    def claim(self, job: int, line: int) -> int:
        if job in self._lines:
            raise BadLine(line, f"job {job} is already on line {self._lines[job]}; renumber one")
        self._lines[job] = line
        return job
