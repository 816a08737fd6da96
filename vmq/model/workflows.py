"""Jobs that are submitted together."""

from dataclasses import dataclass
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec

MAX_STEPS = 1000


@dataclass(frozen=True)
class Workflow:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    jobs: tuple[JobSpec, ...]
    """In any order. A dependency may name any of them."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.jobs) <= MAX_STEPS:
            raise Invalid(f"a workflow has from 1 to {MAX_STEPS:,} steps, not {len(self.jobs):,}")
