"""The planner's view of a job, while it waits and while it holds room."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from vmq.model.jobs import Quota
from vmq.model.resources import Resources

NO_PROJECT = ""
"""Owns what vmq itself needs on a host, such as memory files, which no quota should pay for."""
ANY_ARCH = ""
OWNER = ("job.project", "job.user")
"""The paths to the owner of a waiting or an active job."""

ReservationKey = tuple[str, str]
"""The project and the name of a standing reservation."""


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
    def is_member(self) -> bool:
        return bool(self.reservation)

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

    @property
    def job_id(self) -> int:
        return self.job.id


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
    is_paused: bool = False
    """Whether its host has paused a guest, so that it is busy for nobody knows how long."""
    resumes_as: Waiting | None = None
    """What it becomes once it is saved, if it then waits for room."""

    @property
    def job_id(self) -> int:
        return self.job.id

    @property
    def is_leaving(self) -> bool:
        return self.phase is Phase.LEAVING


@dataclass(frozen=True, slots=True)
class Holding:
    """What a VM keeps on a host apart from running there: disks, saved memory, a move's target."""

    host: str
    project: str
    size: Resources
    job: int | None = None
    until: float = math.inf
    """When it should be gone. Only estimates count on that."""

    @property
    def job_id(self) -> int:
        return self.job or 0
