"""Parses the numbers and times in a workload file of any format. An error names its line."""

import math
import re
from contextlib import suppress
from datetime import datetime

from vmq.model.errors import BadLine
from vmq.model.units import parse_time

MAX_NUMBER = 10**10
_MAYBE_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_CLOCK = re.compile(r"[ T-]?\b([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2})?)\b")
_DATES = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %b %d %Y", "%a %d %b %Y"),
)
"""01/02/2030 is not among them: it is January in some countries, and February in others."""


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


def refuse_grouping(text: str, what: str, line: int) -> None:
    if _MAYBE_GROUPED.fullmatch(text):
        fault = f"{what} {text!r} could be thousands or a fraction; save it without grouping"
        raise BadLine(line, fault)


def calendar_time(text: str) -> float:
    """Read ISO 8601, or another spelling that leaves no doubt about the day."""
    text = re.sub(" (UTC|GMT)$", "Z", text[:80])
    if not re.match("[0-9]{4}-", text) and len(parts := _CLOCK.split(text)) in (1, 4):
        before, hour, rest, after = parts if len(parts) > 1 else (text, "0", ":00", "")
        date = " ".join(f"{before} {after}".replace(",", " ").split())
        for spelling in _DATES:
            with suppress(ValueError):
                day = datetime.strptime(date, spelling).date()  # noqa: DTZ007
                text = f"{day}T{hour:0>2}{rest}"
                break
    return parse_time(text).timestamp()


class JobNumbers:
    """A schedule names jobs by their numbers, so no two may share one."""

    def __init__(self) -> None:
        self._lines: dict[int, int] = {}

    def claim(self, job: int, line: int) -> int:
        if job in self._lines:
            raise BadLine(line, f"job {job} is already on line {self._lines[job]}; renumber one")
        self._lines[job] = line
        return job
