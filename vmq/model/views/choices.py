"""What a person can do next, so that a form offers nothing that would be refused."""

from dataclasses import dataclass

from vmq.model.projects import Right
from vmq.model.views.jobs import JobView, OperationView


@dataclass(frozen=True, kw_only=True)
class ImageChoice:
    name: str
    memory_mib: int
    disk_mib: int
    runs_commands: bool


@dataclass(frozen=True, kw_only=True)
class ReservationChoice:
    name: str
    cpus: int
    memory_mib: int
    """Like `cpus`, of one seat."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    """For a new job. A size is that of one VM: the least of the largest host's and any cap."""

    project: str
    images: tuple[ImageChoice, ...]
    datasets: tuple[str, ...]
    networks: tuple[str, ...]
    max_cpus: int | None
    max_memory_mib: int | None
    max_disk_mib: int | None
    """Each is null if there is neither a host nor a cap."""
    devices: dict[str, int]
    max_time_s: float
    """Under the shared quota."""
    has_private_quota: bool
    rights: tuple[Right, ...]
    max_advance_s: float | None
    reservations: tuple[ReservationChoice, ...]
    members: tuple[str, ...]
    """Those for whom the caller may submit."""


@dataclass(frozen=True, kw_only=True)
class JobDetails:
    job: JobView
    operations: tuple[OperationView, ...]
    """The latest of each VM, if that is under way or has failed."""
    max_time_s: float | None
    """The longest limit that its project allows it, if there is one."""
    has_disk: bool
    has_display: bool
    has_shell: bool


@dataclass(frozen=True, kw_only=True)
class Extensions:
    time_s: float | None
    """The job's limit, to which each span would be added."""
    spans_s: tuple[float, ...]
    refusal: str | None
    """Why the next longer span would be refused."""
