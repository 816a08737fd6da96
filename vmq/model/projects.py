"""A project's share, quotas and rights."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.limits import UserLimits, check_allowance, check_cap
from vmq.model.units import DAY_S, MAX_SPAN_S


class Right(StrEnum):
    """Permission to use the job option of this name. Admins grant rights, and have them all."""

    AT = "at"
    NOW = "now"
    DEADLINE = "deadline"
    NO_PREEMPT = "no-preempt"


@dataclass(frozen=True, kw_only=True)
class Terms:
    """A field that begins with `max` is a cap, and one with `private` a guarantee."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # so that the API rejects a misspelt field

    share: float = 1.0
    ttl_s: float = DAY_S
    max_cpus: int | None = None
    max_memory_mib: int | None = None
    max_disk_mib: int | None = None
    max_storage_mib: int | None = None
    """A cap on what it stores beside its VMs' disks: images, datasets, caches and the like."""
    private_cpus: int = 0
    private_memory_mib: int = 0
    rights: tuple[Right, ...] = ()
    max_reserved_cpu_hours: float | None = None
    """A cap on the vCPU-hours still to run in the project's jobs that use a right."""
    max_advance_s: float | None = None
    """How far ahead the project may reserve."""
    devices: dict[str, int] = field(default_factory=dict, hash=False)
    """How many of each kind its jobs may hold at once. Only admins may ask for any other kind."""
    warm: bool = False
    """Whether its commands start warm unless they say otherwise."""
    isolated: bool = False
    """Whether its members see and act on only their own jobs and data."""
    user_max_cpus: int | None = None
    user_max_memory_mib: int | None = None
    user_max_jobs: int | None = None
    user_devices: dict[str, int] = field(default_factory=dict, hash=False)
    user_max_reserved_cpu_hours: float | None = None
    """These five are the `UserLimits` of each user who has not been given others."""

    @property
    def user_limits(self) -> UserLimits:
        return UserLimits(
            max_cpus=self.user_max_cpus,
            max_memory_mib=self.user_max_memory_mib,
            max_jobs=self.user_max_jobs,
            devices=self.user_devices,
            max_reserved_cpu_hours=self.user_max_reserved_cpu_hours,
        )

    @property
    def has_user_cap(self) -> bool:
        caps = (self.user_max_cpus, self.user_max_memory_mib, self.user_max_jobs)
        return caps != (None, None, None) or bool(self.user_devices)

    @property
    def has_cap(self) -> bool:
        caps = (self.max_cpus, self.max_memory_mib, self.max_disk_mib)
        return caps != (None, None, None) or bool(self.devices)

    def __post_init__(self) -> None:
        if not 0 < self.share <= 10**9:
            raise Invalid(f"a project's share must be above 0 and at most 1e9, not {self.share}")
        if not 1 <= self.ttl_s <= MAX_SPAN_S:
            raise Invalid("a project's TTL must be from a second to ten years")
        for name, value in vars(self).items():
            if name.startswith(("max_", "private_", "user_max_")):
                check_cap(name, value)
        check_allowance(self.devices)
        check_allowance(self.user_devices)
