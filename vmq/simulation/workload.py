"""A workload as the simulator takes it, whatever file it came from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from vmq.model.errors import Invalid
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.snapshot import Job

MOST_HOSTS = 1_000_000
LARGEST_NUMBER = 10**10


class BadLine(Invalid):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


@dataclass(frozen=True, slots=True)
class Request:
    job: Job
    count: int
    time_s: float
    """What was asked for, which is all that the planner is told."""
    run_s: float


@dataclass(frozen=True, kw_only=True)
class Workload:
    requests: Sequence[Request]
    hosts: Sequence[Resources] = ()
    """The machine that the file describes, if it does. A disk of 0 is one without a limit."""
    cpu_parts: int = 1
    """How many of the file's units make one vCPU, where VMs take fractions of one."""
    skipped: int = 0
    notes: Sequence[str] = field(default_factory=tuple)
    """What was assumed in reading it, for the user to see."""


RUN_TIMES_STAND_IN = "the file has no times asked, so the run times stand in for them"


def covering(sizes: set[Resources]) -> Resources:
    """The smallest size that holds each of these."""
    return Resources(
        max(size.cpus for size in sizes),
        max(size.memory_mib for size in sizes),
        max(size.disk_mib for size in sizes),
        extras_of(dict(sorted(extra for size in sizes for extra in size.extras))),
    )


def number(text: str, what: str, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        hint = "; write it with a decimal point and no grouping" if "," in text else ""
        raise BadLine(line, f"{what} must be a number, not {text[:40]!r}{hint}")
    if abs(value) > LARGEST_NUMBER:
        raise BadLine(line, f"{what} is {text[:40]}; the limit is {LARGEST_NUMBER:,}")
    return value


def whole(text: str, what: str, line: int, least: int = -LARGEST_NUMBER) -> int:
    value = number(text, what, line)
    if not value.is_integer():
        raise BadLine(line, f"{what} must be a whole number, not {text[:40]!r}")
    if value < least:
        raise BadLine(line, f"{what} must be at least {least}, not {text[:40]}")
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
