"""The planner's output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from vmq.scheduling.snapshot import Slot, Standing


class Cause(StrEnum):
    CPUS = "cpus"
    MEMORY = "memory"
    DISK = "disk"
    RESOURCE = "resource"
    QUOTA = "quota"
    NO_HOST = "no_host"
    """No working host passes the job's filters, or a site's filter or cost failed for the job."""
    PRIORITY = "priority"
    """There is room, but it is kept for a job that is ahead."""
    RESERVED = "reserved"
    """The job waits for the time that it asked for."""


@dataclass(frozen=True, slots=True)
class Reason:
    cause: Cause
    text: str
    """A clause that can follow "job web waits: " or "job web is refused: ", with the figures."""
    removed: Mapping[str, int] = field(default_factory=dict)
    """How many hosts each filter removed, in the order in which they ran."""


@dataclass(frozen=True, slots=True)
class Start:
    """Start or resume a job now. The hosts are in the order of its VMs, as `homes` is."""

    job: int
    hosts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Suspend:
    job: int
    for_job: int | None
    """None if the job is suspended for maintenance, or at the end of its occurrence."""
    ends_occurrence: bool = False


@dataclass(frozen=True, slots=True)
class Fetch:
    """Prefetch a job's image to a host now."""

    job: int
    host: str


@dataclass(frozen=True, slots=True)
class Wait:
    job: int
    reason: Reason
    slot: Slot | None = None
    """To be passed back in the next snapshot. If None for a reservation, it has lost its slot."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    starts: Sequence[Start] = ()
    suspends: Sequence[Suspend] = ()
    fetches: Sequence[Fetch] = ()
    waits: Sequence[Wait] = ()
    """The jobs left waiting, in order of priority."""
    planned_suspensions: Mapping[int, float] = field(default_factory=dict)
    """When active jobs will have to be suspended, as things stand."""
    reseated: Sequence[Standing] = ()
    """The standing reservations whose seats have moved, to be passed back in the next snapshot."""
    next_pass_at: float | None = None
    """When there is something to do even if nothing changes."""


@dataclass(frozen=True, slots=True)
class Accepted:
    slot: Slot | None = None
    """Set if the job is a reservation."""
    moved: Mapping[int, Slot] = field(default_factory=dict)
    """The new slots of jobs that must move within their windows to admit this job."""


@dataclass(frozen=True, slots=True)
class Refusal:
    reason: Reason
    earliest: float | None = None
    """The first start that would be accepted."""


@dataclass(frozen=True, slots=True)
class FairShareUsage:
    """The sums behind the priority of a project, or of one user within it."""

    project: str
    user: str | None
    share: float
    """The fraction that is due, of the cluster or of the project."""
    cpu_s: float
    memory_mib_s: float
    used: float
    """The fraction that was taken."""
    factor: float
    """From 0 to 1, and one half when use matches the share."""
