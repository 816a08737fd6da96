"""The planner's input: the immutable state of a live or a simulated cluster.

Times are seconds on the caller's clock, and `math.inf` means never.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from vmq.model.hosts import Trait
from vmq.model.jobs import Quota
from vmq.model.limits import Owner, OwnLimits
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.config import Config

NO_PROJECT = ""
"""Owns what vmq itself needs on a host, such as memory files, which no quota should pay for."""
ANY_ARCH = ""

ReservationKey = tuple[str, str]
"""The project and the name of a standing reservation."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Host:
    name: str
    size: Resources
    """What may be allocated: overcommit applied, and what vmq does not manage subtracted."""
    working: bool = True
    """False while it is down, draining or incompatible: it keeps its jobs and takes no more."""
    unavailable: str = ""
    """Why it is not working, in words that follow its name, such as "is down"."""
    reachable: bool = True
    """False while it is down, so that the disks on it cannot be moved either."""
    arch: str = "x86_64"
    traits: Mapping[str, Trait] = field(default_factory=dict)
    """Labels and capabilities, for `--where`."""
    features: frozenset[str] = frozenset()
    """What a job may need, such as `bridge br0` or `CPU model qemu64`."""
    cpu_features: frozenset[str] = frozenset()
    projects: frozenset[str] = frozenset()
    """If not empty, the host is dedicated to these projects."""
    images: frozenset[str] = frozenset()
    """What it has cached: images, jobs' data and templates."""
    set_aside: frozenset[str] = frozenset()
    """The kinds of device of which it has some that cannot be used, and so are not in `size`."""
    save_mib_s: float = 50.0
    restore_mib_s: float = 50.0
    usable_disk_mib: float = math.inf
    """How much more can really be written there, whatever is booked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """What stays the same about a job, whether it waits or runs."""

    id: int
    project: str
    user: str
    size: Resources
    """Of one VM."""
    submitted_at: float
    quota: Quota = Quota.SHARED
    preemptible: bool = True
    priority: int = 0
    image: str | None = None
    image_mib: int = 0
    arch: str = "x86_64"
    needs: frozenset[str] = frozenset()
    """Features that a host must have, unless it already holds the VM's data."""
    cpu_features: frozenset[str] = frozenset()
    """Likewise. They are kept apart, since a VM has about a hundred."""
    host: str | None = None
    where: str | None = None
    apart: bool = False
    at: float | None = None
    """Alone, the exact start. With a deadline, the earliest."""
    immediate: bool = False
    deadline: float | None = None
    keep: bool = False
    """Whether its disks stay for good once it has stopped."""
    data: tuple[tuple[str, int], ...] = ()
    """What else a host fetches and caches for it, such as its datasets: each id with its MiB."""
    template: str | None = None
    """A host that lacks it builds it first."""
    reservation: str | None = None
    """The standing reservation of its project of which it is a member."""

    @property
    def reservation_key(self) -> ReservationKey | None:
        return None if self.reservation is None else (self.project, self.reservation)

    @property
    def files(self) -> tuple[tuple[str, int], ...]:
        """Its image and its data."""
        return self.data if self.image is None else ((self.image, self.image_mib), *self.data)

    @property
    def files_mib(self) -> int:
        return self.image_mib + sum(mib for _, mib in self.data) if self.data else self.image_mib

    @property
    def promised(self) -> bool:
        """Whether the job is a reservation: it gets a slot on submission, and skips the queue."""
        timed = self.immediate or self.at is not None or self.deadline is not None
        return timed or self.quota is Quota.PRIVATE or self.reservation is not None

    @property
    def is_privileged(self) -> bool:
        """Whether it is a reservation, or has asked not to be suspended."""
        return self.promised or not self.preemptible

    @property
    def has_devices(self) -> bool:
        """If so it cannot be saved, since no file holds the state of a device."""
        return bool(self.size.extras and self.size.devices)

    @property
    def yields(self) -> bool:
        """Whether the job may be suspended to make room for another."""
        return self.preemptible and not (self.promised or self.has_devices)

    @property
    def is_firm(self) -> bool:
        """Whether it must keep out of the seats of standing reservations."""
        return not self.yields and self.reservation is None


@dataclass(frozen=True, slots=True)
class Slot:
    """The hosts, one for each VM, that are kept for a waiting job from `start`.

    Settings, messages and the manual call a slot a booking.
    """

    hosts: tuple[str, ...]
    start: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Waiting:
    job: Job
    count: int = 1
    time_s: float = math.inf
    """What is left of its time limit."""
    ran_s: float = 0.0
    homes: tuple[str, ...] = ()
    """Where each VM's disk is, if it has run. The disks themselves are among the holdings."""
    suspended: bool = False
    suspensions: int = 0
    data_mib: int = 0
    """What must be moved, for each VM that leaves its home, besides saved memory."""
    failed_on: tuple[str, ...] = ()
    """The host of each failed start. These are avoided if any other host could hold the job."""
    slot: Slot | None = None
    """The slot that admission or an earlier pass gave the job."""
    snapshots_mib: int = 0
    """The most that any of its VMs has. They need disk wherever the VM goes, and no disk quota."""


class Phase(Enum):
    RUNNING = auto()
    BUSY = auto()
    """Starting, resuming, migrating or out of reach, and so not to be suspended just now."""
    LEAVING = auto()
    """Suspending or stopping. Its hosts are free when it is gone from the snapshot."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Active:
    """A job that holds CPUs, memory and disk now. It keeps them even past `ends_at`."""

    job: Job
    hosts: tuple[str, ...]
    since: float
    ends_at: float = math.inf
    """When its time runs out or, if it is leaving, when it should be gone."""
    phase: Phase = Phase.RUNNING
    ran_s: float = 0.0
    """Its time on hosts before `since`."""
    suspensions: int = 0
    data_mib: int = 0
    is_saving: bool = False
    """Whether it is leaving by being suspended."""
    resumes_as: Waiting | None = None
    """What it becomes once it is saved, if it then waits for room."""


@dataclass(frozen=True, slots=True)
class Holding:
    """What a VM keeps on a host apart from running there: disks, saved memory, a move's target."""

    host: str
    project: str
    size: Resources
    job: int | None = None
    until: float = math.inf
    """When it should be gone. Only estimates count on that."""


@dataclass(frozen=True, slots=True)
class Maintenance:
    host: str
    start: float
    end: float


def maintenance_ends(booked: Iterable[Maintenance], now: float) -> dict[str, float]:
    """For each host that is in maintenance now, when that and any that follows on is over."""
    ends: dict[str, float] = {}
    for work in sorted(booked, key=lambda work: work.start):
        if work.start <= ends.get(work.host, now) < work.end:
            ends[work.host] = work.end
    return ends


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """A standing reservation: seats for a project's VMs, at each of some occurrences."""

    project: str
    name: str
    size: Resources
    """Of one seat."""
    where: str | None = None
    hosts: tuple[str, ...] = ()
    """One for each seat, in order."""
    starts: tuple[float, ...]
    """Of the occurrences, in order. Some may be over."""
    length_s: float

    @property
    def key(self) -> ReservationKey:
        return self.project, self.name

    @property
    def seat(self) -> Job:
        """A seat as a job, for filters and quotas."""
        return Job(
            id=0,
            size=self.size,
            submitted_at=0,
            arch=ANY_ARCH,
            where=self.where,
            project=self.project,
            user="",
        )

    def next_start(self, now: float) -> float | None:
        """Of the first occurrence that is not over."""
        index = bisect_right(self.starts, now, key=lambda start: start + self.length_s)
        return self.starts[index] if index < len(self.starts) else None

    def time_left_s(self, now: float) -> float:
        return sum(min(max(start + self.length_s - now, 0), self.length_s) for start in self.starts)

    def starts_between(self, after: float, before: float) -> tuple[float, ...]:
        return self.starts[bisect_right(self.starts, after) : bisect_left(self.starts, before)]

    def name_for(self, project: str | None) -> str:
        """As a job or a user of that project may be told. None stands for an admin."""
        if project is None:
            return f"reservation {self.project}:{self.name}"
        if project == self.project:
            return f"reservation {self.name}"
        return f"a standing reservation of project {self.project}"


@dataclass(frozen=True, slots=True)
class Usage:
    """A user's past use in one project, decayed to `as_of`. Active jobs are not yet in it."""

    project: str
    user: str
    cpu_s: float
    memory_mib_s: float
    as_of: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    hosts: Sequence[Host]
    projects: Mapping[str, Terms]
    waiting: Sequence[Waiting] = ()
    active: Sequence[Active] = ()
    holdings: Sequence[Holding] = ()
    maintenance: Sequence[Maintenance] = ()
    standing: Sequence[Standing] = ()
    uses: Sequence[Usage] = ()
    elsewhere: Mapping[str, Resources] = field(default_factory=dict)
    """What each project has in other clusters, which counts against its cap and nothing else."""
    users_elsewhere: Mapping[Owner, Sequence[Resources]] = field(default_factory=dict)
    """The same for each user, job by job."""
    own_limits: Mapping[str, Mapping[str, OwnLimits]] = field(default_factory=dict)
    """By project and user, for those who have any."""
    newcomer: Job | None = None
    """A job that is asked about, though it is not among the waiting."""
    config: Config = field(default_factory=Config)
