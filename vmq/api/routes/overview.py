"""The cluster at a glance, a page at a time."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from vmq.api.calls import After, ByUser
from vmq.control.monitoring.overview import HostFilter, JobFilter, host_page, job_page, overview
from vmq.control.monitoring.timeline import timeline
from vmq.model.hosts import HostState
from vmq.model.units import HOUR_S, MAX_SPAN_S
from vmq.model.views.jobs import JobView
from vmq.model.views.overview import HostPage, Overview, Timeline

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
    with call.read() as tx:
        return overview(tx)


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
    host: str | None = None,
    before: After = None,
    limit: _Limit = 50,
) -> list[JobView]:
    """Newest first: the jobs whose name, user or project contains `match`."""
    choice = JobFilter(match=match, ended=ended, host=host, before=before, limit=limit)
    with call.read() as tx:
        return job_page(tx, call.caller, choice)


@router.get("/timeline")
def show_timeline(
    call: ByUser,
    choice: _Hosts,
    span_s: Annotated[float, Query(ge=1, le=MAX_SPAN_S)] = 6 * HOUR_S,
) -> Timeline:
    """What runs on each host, and what is planned for it within `span_s` from now."""
    with call.read() as tx:
        return timeline(tx, call.caller, choice, span_s)
