"""What one user may hold in a project: the project's limits for each user, and a user's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.names import check_name
from vmq.model.units import MAX_SIZE_MIB

Owner = tuple[str, str]
"""A project, and a user in it."""

ISOLATED_RESERVED_CPU_HOURS = 24.0
"""What each user of a project may reserve once it is isolated, unless someone says otherwise."""

_MAX_DEVICES = 10**6


def check_cap(name: str, value: float | None) -> None:
    if not 0 <= (value or 0) <= MAX_SIZE_MIB:
        raise Invalid(f"{name} must be from 0 to {MAX_SIZE_MIB}, not {value}")


def check_allowance(devices: Mapping[str, int]) -> None:
    for kind, count in devices.items():
        check_name("device", kind)
        if not 0 <= count <= _MAX_DEVICES:
            raise Invalid(f"an allowance of {kind} must be from 0 to {_MAX_DEVICES}, not {count}")


@dataclass(frozen=True, kw_only=True)
class UserLimits:
    """None is no limit. The project's own caps hold as well."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    max_cpus: int | None = None
    max_memory_mib: int | None = None
    max_jobs: int | None = None
    """How many may run at once. A gang is one, and so is each task of an array."""
    devices: dict[str, int] = field(default_factory=dict, hash=False)
    """A kind that is not named has no limit."""
    max_reserved_cpu_hours: float | None = None
    """Still to run in the user's jobs that use a right."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.startswith("max_"):
                check_cap(name, value)
        check_allowance(self.devices)

    @property
    def caps_resources(self) -> bool:
        return self.max_cpus is not None or self.max_memory_mib is not None or bool(self.devices)

    @property
    def has_cap(self) -> bool:
        """Whether any limits what may run at once."""
        return self.caps_resources or self.max_jobs is not None


@dataclass(frozen=True)
class OwnLimits:
    """Those that were set for one user. The rest follow the project's."""

    names: tuple[str, ...] = ()
    values: UserLimits = UserLimits()

    def over(self, defaults: UserLimits) -> UserLimits:
        return replace(defaults, **{name: getattr(self.values, name) for name in self.names})
