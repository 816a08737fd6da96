"""The cluster at a glance, in answers whose size does not grow with it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from vmq.model.hosts import HostState
from vmq.model.states import State
from vmq.model.views.cluster import Amounts
from vmq.model.views.jobs import QueueEntry


@dataclass(frozen=True, kw_only=True)
class Overview:
    hosts: dict[HostState, int]
    jobs: dict[State, int]
    """The jobs of all projects that have not ended."""
    waiting: int
    """How many jobs are in the queue."""
    bookable: Amounts
    booked: Amounts
    """Both are totals over the hosts that are up or draining."""
    scheduling: bool
    """Whether the control worker has ticked recently."""
    flower_url: str | None


@dataclass(frozen=True, kw_only=True)
class HostLoad:
    name: str
    state: HostState
    reason: str | None
    note: str
    bookable: Amounts
    booked: Amounts
    vms: int
    maintenance_until: datetime | None = None
    """Set while it is in maintenance, in which its `state` is still `up`."""
    problem: str | None = None
    free_disk_mib: int | None = None
    devices_set_aside: int = 0


@dataclass(frozen=True, kw_only=True)
class HostPage:
    total: int
    """How many hosts match, on all pages."""
    hosts: tuple[HostLoad, ...]


@dataclass(frozen=True, kw_only=True)
class QueuePage:
    total: int
    offset: int
    entries: tuple[QueueEntry, ...]


@dataclass(frozen=True, kw_only=True)
class UsageSeries:
    """What a project, or a user, used in each of a row of periods."""

    name: str
    cpu_hours: tuple[float, ...]
    memory_gib_hours: tuple[float, ...]
    device_hours: tuple[float, ...]


class BarKind(StrEnum):
    RUNNING = "running"
    RESERVATION = "reservation"
    """A start at a guaranteed time."""
    BOOKING = "booking"
    """A start that is planned for a job of the queue, and may still move."""
    MAINTENANCE = "maintenance"
    STANDING = "standing"
    """A host's seats at one occurrence of a standing reservation. Jobs' bars may lie within it."""


@dataclass(frozen=True, kw_only=True)
class Bar:
    """A job's VMs on one host for a span of time, or that host's maintenance or seats."""

    kind: BarKind
    start: datetime
    end: datetime | None
    """Null if there is no limit."""
    suspend_at: datetime | None = None
    """When a running job will be preempted, under the current plan."""
    job: int | None = None
    project: str | None = None
    name: str | None = None
    """The job's or reservation's, null for another project's, or the note of the maintenance."""
    vms: int = 0
    cpus: int = 0
    memory_mib: int = 0
    """CPUs and memory are totals over the bar's VMs."""
    state: State | None = None
    """The job's. One of the kind `running` may be paused, or on a silent host."""


@dataclass(frozen=True, kw_only=True)
class Lane:
    host: str
    state: HostState
    bars: tuple[Bar, ...]
    omitted: int
    """How many bars were left out of a crowded lane."""


@dataclass(frozen=True, kw_only=True)
class Timeline:
    now: datetime
    until: datetime
    total: int
    """How many hosts match, on all pages."""
    lanes: tuple[Lane, ...]
