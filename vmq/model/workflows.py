"""Jobs that are submitted together."""

from dataclasses import dataclass
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec

MAX_STEPS = 1000
MAX_VMS, MAX_DEPENDENCIES, MAX_BOOKINGS = 5000, 5000, 100
"""Of all steps together."""


@dataclass(frozen=True)
class Workflow:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    jobs: tuple[JobSpec, ...]
    """In any order. A dependency may name any of them."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.jobs) <= MAX_STEPS:
            raise Invalid(f"a workflow has from 1 to {MAX_STEPS:,} steps, not {len(self.jobs):,}")
