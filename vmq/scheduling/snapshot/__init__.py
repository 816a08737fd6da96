"""The planner's input: the immutable state of a live or a simulated cluster.

Times are seconds on the caller's clock, and `math.inf` means never.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from vmq.model.limits import Owner, OwnLimits
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.config import Config
from vmq.scheduling.snapshot.hosts import Host, Maintenance, maintenance_ends
from vmq.scheduling.snapshot.jobs import (
    ANY_ARCH,
    NO_PROJECT,
    OWNER,
    Active,
    Holding,
    Job,
    Phase,
    ReservationKey,
    Slot,
    Waiting,
)
from vmq.scheduling.snapshot.sequences import Indexed, indexed
from vmq.scheduling.snapshot.standing import Standing

__all__ = [
    "ANY_ARCH",
    "NO_PROJECT",
    "OWNER",
    "Active",
    "Holding",
    "Host",
    "Indexed",
    "Job",
    "Maintenance",
    "Phase",
    "ReservationKey",
    "Slot",
    "Snapshot",
    "Standing",
    "Usage",
    "Waiting",
    "indexed",
    "maintenance_ends",
]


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

    def __post_init__(self) -> None:
        """So that all who look at this snapshot share the views of its jobs."""
        for name in ("waiting", "active", "holdings"):
            object.__setattr__(self, name, indexed(getattr(self, name)))
