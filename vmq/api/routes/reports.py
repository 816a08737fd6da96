"""Events, statistics, usage and shares."""

import math
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import PlainTextResponse
from pydantic import AwareDatetime

from vmq import __version__
from vmq.api.calls import After, ByAdmin, ByUser
from vmq.control.accounts import usage, users, workload
from vmq.control.jobs import activity
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.units import to_datetime
from vmq.model.views.accounts import ShareRow, UsageRow
from vmq.model.views.cluster import ClusterView
from vmq.model.views.jobs import EventView, VmStats

router = APIRouter(tags=["reports"])


@router.get("/about")
def about(call: ByUser) -> ClusterView:
    """Who the caller is, and what they may do."""
    with call.read() as tx:
        return ClusterView(
            version=__version__,
            time=to_datetime(tx.now),
            user=call.caller.name,
            admin=call.caller.admin,
            projects=call.caller.projects,
            access=users.access_of(tx, call.caller),
            confined_to=call.caller.confined_to,
        )


@router.get("/events")
def list_events(
    call: ByUser,
    job: str | None = None,
    after: After = None,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 1000,
) -> list[EventView]:
    """Oldest first: the latest events or, given an id, those after it."""
    with call.read() as tx:
        found = None if job is None else find_job(tx, call.caller, job)
        return activity.list_events(tx, call.caller, found, after, limit)


@router.get("/stats")
def list_stats(call: ByUser, job: str | None = None) -> list[VmStats]:
    with call.read() as tx:
        found = None if job is None else find_job(tx, call.caller, job)
        return activity.list_stats(tx, call.caller, found)


@router.get("/usage")
def total_usage(
    call: ByUser,
    since: AwareDatetime | None = None,
    until: AwareDatetime | None = None,
    project: str | None = None,
) -> list[UsageRow]:
    with call.read() as tx:
        return usage.usage(tx, call.caller, *_period(since, until), project)


@router.get("/shares")
def list_shares(call: ByUser) -> list[ShareRow]:
    with call.read() as tx:
        return explanations.shares(tx, call.caller)


@router.get("/workload", response_class=PlainTextResponse)
def export_workload(
    call: ByAdmin, since: AwareDatetime | None = None, until: AwareDatetime | None = None
) -> PlainTextResponse:
    """The ended jobs that were submitted in a period, as CSV for `vmq simulate`."""
    with call.read() as tx:
        text = workload.export(tx, *_period(since, until))
    return PlainTextResponse(text, media_type="text/csv")


def _period(since: datetime | None, until: datetime | None) -> tuple[float, float]:
    return (since.timestamp() if since else 0.0), (until.timestamp() if until else math.inf)
