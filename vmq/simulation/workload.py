"""A workload as the simulator takes it, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass

from vmq.model.resources import Resources, extras_of
from vmq.scheduling.snapshot import Job

MAX_HOSTS = 1_000_000
RUN_TIMES_STAND_IN = "the file has no times asked, so the run times stand in for them"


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
    notes: Sequence[str] = ()
    """What was assumed in reading it, for the user to see."""


def covering(sizes: set[Resources]) -> Resources:
    """The smallest size that holds each of these."""
    return Resources(
        max(size.cpus for size in sizes),
        max(size.memory_mib for size in sizes),
        max(size.disk_mib for size in sizes),
        extras_of(dict(sorted(extra for size in sizes for extra in size.extras))),
    )
