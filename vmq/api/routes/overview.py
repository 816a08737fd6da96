"""The cluster at a glance, a page at a time."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import AwareDatetime

from vmq.api.calls import After, ByUser
from vmq.control.accounts.usage import usage_over_time
from vmq.control.jobs.lookup import find_job
from vmq.control.monitoring import job_details
from vmq.control.monitoring.choices import choices
from vmq.control.monitoring.overview import (
    HostFilter,
    JobFilter,
    host_page,
    job_page,
    recent_overview,
)
from vmq.control.monitoring.timeline import timeline
from vmq.control.placement import explanations
from vmq.model.hosts import HostState
from vmq.model.results import Result
from vmq.model.states import State
from vmq.model.units import HOUR_S, MAX_SPAN_S
from vmq.model.views.choices import Choices, Extensions, JobDetails
from vmq.model.views.jobs import JobView
from vmq.model.views.overview import HostPage, Overview, QueuePage, Timeline, UsageSeries

router = APIRouter(tags=["overview"])

_Match = Annotated[str, Query(max_length=200)]
_Limit = Annotated[int, Query(ge=1, le=200)]


async def _host_choice(
    match: _Match = "", state: HostState | None = None, offset: After = None, limit: _Limit = 50
) -> HostFilter:
    return HostFilter(match=match, state=state, offset=offset or 0, limit=limit)


_Hosts = Annotated[HostFilter, Depends(_host_choice)]


@router.get("/overview")
def show_overview(call: ByUser) -> Overview:
    """On a large cluster it may lag by 5 seconds."""
    with call.read() as tx:
        return recent_overview(tx)


@router.get("/overview/hosts")
def page_hosts(call: ByUser, choice: _Hosts) -> HostPage:
    """The load of the hosts whose names contain `match`."""
    with call.read() as tx:
        return host_page(tx, call.caller, choice)


@router.get("/overview/jobs")
def page_jobs(
    call: ByUser,
    match: _Match = "",
    ended: bool = False,
    state: State | None = None,
    result: Result | None = None,
    user: str | None = None,
    host: str | None = None,
    before: After = None,
    limit: _Limit = 50,
) -> list[JobView]:
    """Newest first. `match` is a state, a result, a host, or part of a name, user or project."""
    choice = JobFilter(
        match=match,
        ended=ended,
        state=state,
        result=result,
        user=user,
        host=host,
        before=before,
        limit=limit,
    )
    with call.read() as tx:
        return job_page(tx, call.caller, choice)


@router.get("/overview/jobs/{job}")
def show_job_details(call: ByUser, job: str) -> JobDetails:
    with call.read() as tx:
        return job_details.details(tx, call.caller, find_job(tx, call.caller, job))


@router.get("/overview/jobs/{job}/extensions")
def list_extensions(call: ByUser, job: str) -> Extensions:
    """Round spans by which the job could be extended now."""
    with call.read() as tx:
        return job_details.extensions(tx, call.caller, find_job(tx, call.caller, job))


@router.get("/overview/queue")
def page_queue(call: ByUser, offset: After = None, limit: _Limit = 50) -> QueuePage:
    """In the order of their estimated starts. On a large cluster it may lag by seconds."""
    with call.read() as tx:
        return explanations.queue_page(tx, call.caller, offset or 0, limit)


@router.get("/overview/choices/{project}")
def show_choices(call: ByUser, project: str) -> Choices:
    """What the caller may ask for in a new job of this project."""
    with call.read() as tx:
        return choices(tx, call.caller, project)


@router.get("/overview/usage")
def show_usage_over_time(
    call: ByUser,
    edge: Annotated[list[AwareDatetime], Query(min_length=2, max_length=100)],
    project: str | None = None,
) -> list[UsageSeries]:
    """What was used between each two edges: by project or, within one project, by user."""
    with call.read() as tx:
        return usage_over_time(tx, call.caller, [each.timestamp() for each in edge], project)


@router.get("/timeline")
def show_timeline(
    call: ByUser,
    choice: _Hosts,
    span_s: Annotated[float, Query(ge=1, le=MAX_SPAN_S)] = 6 * HOUR_S,
) -> Timeline:
    """What runs on each host, and what is planned for it within `span_s` from now."""
    with call.read() as tx:
        return timeline(tx, call.caller, choice, span_s)
