"""A workload as the simulator takes it, whatever file it came from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vmq.model.resources import Resources, extras_of
from vmq.scheduling.snapshot import Job

MAX_HOSTS = 1_000_000
RUN_TIMES_STAND_IN = "the file has no times asked, so the run times stand in for them"
NO_RUN_TIME = "it ran for no time"


@dataclass(frozen=True, slots=True)
class Request:
    job: Job
    count: int
    time_s: float
    """What was asked for, which is all that the planner is told."""
    run_s: float


@dataclass(frozen=True, slots=True)
class Skip:
    """A job in the file that cannot be simulated."""

    job: str
    """As the file names it."""
    cause: str


@dataclass(frozen=True, kw_only=True)
class Workload:
    requests: Sequence[Request]
    hosts: Sequence[Resources] = ()
    """The machine that the file describes, if it does. A disk of 0 is one without a limit."""
    cpu_parts: int = 1
    """How many of the file's units make one vCPU, where VMs take fractions of one."""
    skips: Sequence[Skip] = ()
    notes: Sequence[str] = ()
    """What was assumed in reading it, for the user to see."""

    @property
    def skipped(self) -> int:
        return len(self.skips)

    def skipped_by_cause(self) -> dict[str, list[str]]:
        jobs: dict[str, list[str]] = {}
        for skip in self.skips:
            jobs.setdefault(skip.cause, []).append(skip.job)
        return jobs


def with_time_limits(workload: Workload) -> Workload:
    """If no job has a time limit, the planner could tell nothing of when any ends."""
    if any(request.time_s < math.inf for request in workload.requests):
        return workload
    requests = [replace(request, time_s=request.run_s) for request in workload.requests]
    return replace(workload, requests=requests, notes=[*workload.notes, RUN_TIMES_STAND_IN])


def covering(sizes: set[Resources]) -> Resources:
    """The smallest size that holds each of these."""
    return Resources(
        max(size.cpus for size in sizes),
        max(size.memory_mib for size in sizes),
        max(size.disk_mib for size in sizes),
        extras_of(dict(sorted(extra for size in sizes for extra in size.extras))),
    )
