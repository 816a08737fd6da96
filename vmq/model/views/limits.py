"""What a project and each of its users may have, and what they do have."""

from dataclasses import dataclass, field

from vmq.model.limits import UserLimits


@dataclass(frozen=True, kw_only=True)
class StorageView:
    project: str
    max_bytes: int | None
    used_bytes: int
    kinds: dict[str, int] = field(hash=False)
    """The bytes of each kind of stored thing."""


@dataclass(frozen=True, kw_only=True)
class UserUse:
    cpus: int
    memory_mib: int
    jobs: int
    devices: dict[str, int] = field(hash=False)
    reserved_cpu_hours: float | None
    """Null if one of the jobs has no time limit."""


@dataclass(frozen=True, kw_only=True)
class LimitsView:
    project: str
    user: str
    limits: UserLimits
    own: tuple[str, ...]
    """The names of those that were set for this user. The rest are the project's for each user."""
    used: UserUse
