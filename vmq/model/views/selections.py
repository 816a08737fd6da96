"""The answers to a request about several jobs."""

from dataclasses import dataclass, field

from vmq.model.views.jobs import JobView, Ticket
from vmq.model.views.summaries import JobStatus


@dataclass(frozen=True, kw_only=True)
class Matches:
    jobs: int
    tasks: int
    """In the arrays among those jobs."""
    max_id: int
    """For `Selector.max_id`, so that a verb reaches no job that has come since."""


@dataclass(frozen=True)
class Refusal:
    job: str
    """Its id or, if it was not found, what the request called it."""
    error: str


@dataclass(frozen=True)
class SelectionTicket:
    tickets: tuple[Ticket, ...]
    refusals: tuple[Refusal, ...]


@dataclass(frozen=True)
class SelectionStatus:
    """In place of a `SelectionTicket`, for a caller that follows no operation."""

    jobs: list[JobStatus]
    refusals: tuple[Refusal, ...]


@dataclass(frozen=True, kw_only=True)
class MemberJobs:
    """What came of submitting a job for each member of a project."""

    submitted: tuple[JobView, ...]
    existing: tuple[JobView, ...]
    """Of the members who had it already."""
    refused: dict[str, str] = field(hash=False)
    """Why, by member."""
