"""What a person asks for when they resize a job."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec


@dataclass(frozen=True, kw_only=True)
class NewSize:
    """Of each VM. What is left out stays as it is."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    cpus: int | None = None
    memory_mib: int | None = None
    disk_mib: int | None = None
    """Of the first disk, which can only grow."""

    def __post_init__(self) -> None:
        if not self.given():
            raise Invalid("give at least one of --cpus, --memory and --disk")
        replace(JobSpec(image=""), **self.given())  # which checks the ranges

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}
