"""Which jobs a request is about."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.results import Result
from vmq.model.states import State

MAX_TASKS_AT_ONCE = 10_000
"""Of one array, in a page of a list or for a verb."""
_MAX_GLOB_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Selector:
    """A job must match every field that is given."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # or a misspelt field would select more

    jobs: tuple[str, ...] = ()
    """Ids, names or `project:name`."""
    array: str | None = None
    """Select among this array's tasks. Otherwise an array counts as one job."""
    name: str | None = None
    """A pattern with `*`, `?` and `[...]`, as in a shell."""
    user: str | None = None
    project: str | None = None
    state: State | None = None
    result: Result | None = None
    since: datetime | None = None
    """Submitted then or later."""
    max_id: int | None = None
    """Leaves out the jobs that have come since the selection was shown to someone."""

    def __post_init__(self) -> None:
        if self.name is not None and len(self.name) > _MAX_GLOB_LENGTH:
            raise Invalid(f"a pattern for names may have at most {_MAX_GLOB_LENGTH} characters")
        if "" in (self.array, self.user, self.project):
            raise Invalid("a selector's array, user or project cannot be empty")
        if self.since and self.since.tzinfo is None:
            raise Invalid("a selector's time needs a time zone, like 2030-01-31T14:00Z")
        if self.max_id is not None and not 0 <= self.max_id < 2**63:
            raise Invalid(f"{self.max_id} cannot be the id of a job")
        if self.jobs and self.array is not None:
            raise Invalid("name either jobs or an --array whose tasks to select, not both")

    @property
    def has_filters(self) -> bool:
        filters = (self.array, self.name, self.user, self.project, self.state, self.result)
        return any(each is not None for each in (*filters, self.since))
