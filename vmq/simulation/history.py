"""vmq's own workload format: a CSV with one row for each job, which a live cluster can export."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import TextIO

from vmq.model import spreadsheets

COLUMNS = (
    *("job", "submit", "run", "time", "count", "cpus", "memory_mib", "disk_mib"),
    *("project", "user", "priority", "preemptible", "at", "now", "deadline"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """Times are seconds on any one clock, and sizes are those of one VM."""

    job: int
    submit: float
    run_s: float
    """The time that it spent on hosts."""
    time_s: float | None = None
    """Its time limit, if it had one."""
    count: int = 1
    cpus: int = 1
    memory_mib: int = 1024
    disk_mib: int = 0
    project: str = ""
    user: str = ""
    priority: int = 0
    preemptible: bool = True
    at: float | None = None
    now: bool = False
    deadline: float | None = None


def write_history(records: Iterable[Record], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([cell(value) for value in astuple(record)] for record in records)


def cell(value: object) -> str:
    """Write a value so that a spreadsheet takes no text for a formula."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return spreadsheets.guard(value) if isinstance(value, str) else str(value)
