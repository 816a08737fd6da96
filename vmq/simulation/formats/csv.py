"""Reads vmq's own CSV, also as a spreadsheet saves it."""

import difflib
import math
import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from vmq.model.errors import BadLine, Invalid
from vmq.model.resources import Resources
from vmq.model.spreadsheets import HEADER_LINES, SEPARATORS, rows, unguard
from vmq.model.units import parse_span
from vmq.scheduling.snapshot import Job
from vmq.simulation.formats.fields import JobNumbers, calendar_time, number, refuse_grouping, whole
from vmq.simulation.history import COLUMNS
from vmq.simulation.workload import NO_RUN_TIME, Request, Skip, Workload, with_time_limits

_REQUIRED = ("submit", "run")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")
"""A spreadsheet's errors, such as #REF!, are no comments."""
_SPREADSHEET_DAYS = (40_000, 60_000)
"""The years 2009 to 2064, as a spreadsheet writes dates in cells that are formatted as numbers."""
_CALENDAR_TIME = re.compile(r"[0-9]+([-/:]|\.[0-9]+\.)|.*[A-Za-z]{3}.* [0-9]{4}\b")
_SPAN_NOT_IN_SECONDS = re.compile(r"[0-9].*[A-Za-z]|[0-9]+[-:].*")


def read_csv(text: str) -> Workload:
    separator, header_line, names = _header(text)
    requests: list[Request] = []
    numbers, skips = JobNumbers(), list[Skip]()
    size_of = cache(Resources)
    for line, cells in rows(text, separator):
        if line <= header_line or not any(cells) or _COMMENT.match(cells[0]):
            continue
        if any(cells[len(names) :]) or any(names[len(cells) :]):
            raise BadLine(line, f"there are {len(cells)} cells, and {len(names)} in the header")
        row = _Row(dict(zip(names, cells, strict=False)), line, decimal_comma=separator != ",")
        size = size_of(
            row.whole("cpus", 1), row.whole("memory_mib", 1024), row.whole("disk_mib", 0)
        )
        job = numbers.claim(row.whole("job", len(requests) + len(skips) + 1, minimum=0), line)
        request = row.request(job, size)
        if request.run_s > 0:
            requests.append(request)
        else:
            skips.append(Skip(str(job), NO_RUN_TIME))

    notes = [f"the column {name!r} is ignored" for name in names if name and name not in COLUMNS]
    first, last = _SPREADSHEET_DAYS
    if all(first < request.job.submitted_at < last for request in requests):
        notes.append("submit is read as seconds; if it is a spreadsheet's days, save it as dates")
    return with_time_limits(Workload(requests=requests, skips=skips, notes=notes))


def _header(text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its names. A title may stand above it."""
    for separator in SEPARATORS:
        for line, cells in islice(rows(text[:100_000], separator), HEADER_LINES):
            names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
            if set(_REQUIRED) <= set(names):
                _check_names(names, line)
                return separator, line, names
    raise Invalid(
        f"no line is a header with the columns {' and '.join(_REQUIRED)}, "
        "or with sacct's fields JobID, Submit and Elapsed"
    )


def _check_names(names: list[str], line: int) -> None:
    absent = [column for column in COLUMNS if column not in names]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise BadLine(line, f"the column {name[:40]!r} is there twice")
        if name not in COLUMNS and (close := difflib.get_close_matches(name, absent, 1, 0.7)):
            raise BadLine(line, f"there is no column {name[:40]!r}; did you mean {close[0]}?")


class _Row:
    def __init__(self, cells: dict[str, str], line: int, *, decimal_comma: bool) -> None:
        self._cells, self._line, self._decimal_comma = cells, line, decimal_comma

    def request(self, job_id: int, size: Resources) -> Request:
        submit, run_s, time_s = self._time("submit"), self._span("run"), self._span("time")
        if submit is None or run_s is None:
            raise BadLine(self._line, f"{'submit' if submit is None else 'run'} is empty")
        job = Job(
            id=job_id,
            project=self._text("project"),
            user=self._text("user"),
            size=size,
            submitted_at=submit,
            priority=self.whole("priority", 0, minimum=-(10**9)),
            preemptible=self._truth("preemptible", default=True),
            at=self._time("at"),
            immediate=self._truth("now", default=False),
            deadline=self._time("deadline"),
        )
        time_s = time_s or math.inf
        return Request(job, self.whole("count", 1), time_s, min(run_s, time_s))

    def whole(self, column: str, default: int, minimum: int | None = None) -> int:
        if not (text := self._cells.get(column)):
            return default
        refuse_grouping(text, column, self._line)
        minimum = min(default, 1) if minimum is None else minimum
        return whole(self._with_point(column, text), column, self._line, minimum)

    def _with_point(self, column: str, text: str) -> str:
        if not self._decimal_comma:
            return text
        if "," in text:
            refuse_grouping(text, column, self._line)
        return text.replace(",", ".") if text.count(",") == 1 and "." not in text else text

    def _span(self, column: str) -> float | None:
        if not (text := self._cells.get(column)):
            return None
        if _SPAN_NOT_IN_SECONDS.fullmatch(text):
            return self._parsed(parse_span, column, text)
        seconds = number(self._with_point(column, text), column, self._line)
        if seconds < 0:
            raise BadLine(self._line, f"{column} must not be negative, as {text} is")
        return seconds

    def _time(self, column: str) -> float | None:
        text = self._cells.get(column, "")
        if _CALENDAR_TIME.match(text[:80]):
            return self._parsed(calendar_time, column, text)
        return self._span(column)

    def _parsed(self, parse: Callable[[str], float], column: str, text: str) -> float:
        try:
            return parse(text[:80])
        except Invalid as error:
            raise BadLine(self._line, f"{column}: {error}, or seconds") from None

    def _truth(self, column: str, *, default: bool) -> bool:
        if not (text := self._cells.get(column)):
            return default
        if text.lower() not in _TRUTHS:
            raise BadLine(self._line, f"{column} must be true or false, not {text[:40]!r}")
        return _TRUTHS[text.lower()]

    def _text(self, column: str) -> str:
        return unguard(self._cells.get(column, ""))
