"""`queue`, `why` and `shares`: what the planner says of the cluster as it is now."""

from collections.abc import Sequence
from functools import cache, partial

import msgspec

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import members
from vmq.control.lifecycle.causes import boot_hint
from vmq.control.placement import forecasts, queue_rows
from vmq.control.placement.forecasts import Forecast, InQueue
from vmq.control.planner_input import snapshots
from vmq.model.roles import Permission
from vmq.model.units import HOUR_S, optional_time
from vmq.model.views.accounts import ShareRow
from vmq.model.views.jobs import Explanation, QueueEntry
from vmq.model.views.overview import QueuePage
from vmq.model.views.summaries import QueueRow
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Snapshot
from vmq.store.tables import Job

_MAX_AHEAD = 5
_HIDDEN = "-"


def queue(tx: Transaction, caller: Caller, limit: int) -> list[QueueRow]:
    forecast = forecasts.forecast(tx)
    return _rows(tx, caller, forecast, range(min(limit, len(forecast.queue))))


def queue_page(tx: Transaction, caller: Caller, offset: int, limit: int) -> QueuePage:
    """In the order of their estimated starts. A page past the end gives the last."""
    forecast = forecasts.recent_forecast(tx)
    places = forecast.places_by_start
    offset = min(offset, max(len(places) - 1, 0) // limit * limit)
    entries = _entries(tx, caller, forecast, places[offset : offset + limit])
    return QueuePage(total=len(places), offset=offset, entries=entries)


def why(tx: Transaction, caller: Caller, job: Job, snapshot: Snapshot | None = None) -> Explanation:
    is_needed = snapshot or forecasts.concerns(tx, job)
    forecast = forecasts.forecast(tx, snapshot) if is_needed else Forecast()
    first = forecast.next_tasks.get(job.id, job.id)
    estimate = forecast.estimate_of(first)
    place = next((index for index, each in enumerate(forecast.queue) if each.job == first), None)
    if place is None:
        reason = job.reason or forecasts.own_reason(tx, job)
        if outlook := members.outlook(tx, job):
            reason += f"; {outlook}"
        own = InQueue(job.id, None, reason)
        hosts = tuple(vm.host for vm in job.vms if vm.host)
    else:
        own, hosts = forecast.queue[place], estimate.hosts
    return Explanation(
        job=job.id,
        name=job.name,
        hint=boot_hint(job),
        state=job.state,
        cause=own.cause,
        reason=own.reason,
        stop_reason=job.stop_reason,
        position=None if place is None else place + 1,
        estimated_start=optional_time(estimate.start),
        estimate_is_rough=estimate.is_rough,
        estimated_suspension=optional_time(estimate.suspension),
        booked_start=optional_time(own.booked_start),
        hosts=hosts,
        removed=dict(own.removed),
        ahead=_entries(tx, caller, forecast, range(min(place or 0, _MAX_AHEAD))),
    )


def outside_queue(job: Job, reason: str) -> Explanation:
    """For a job that the planner would not be asked about."""
    return Explanation(
        job=job.id,
        name=job.name,
        state=job.state,
        reason=reason,
        hosts=(),
        removed={},
        ahead=(),
        cause=None,
        position=None,
        estimated_start=None,
    )


def shares(tx: Transaction, caller: Caller) -> list[ShareRow]:
    """Everyone sees how the projects stand, and how the users do whose jobs they see."""
    return [
        ShareRow(
            project=usage.project,
            user=usage.user,
            share=usage.share,
            cpu_hours=usage.cpu_s / HOUR_S,
            memory_gib_hours=usage.memory_mib_s / 1024 / HOUR_S,
            used=usage.used,
            factor=usage.factor,
        )
        for usage in fairshare.usages(snapshots.build_snapshot(tx), tx.now)
        if usage.user is None or caller.may(Permission.SEE, usage.project, usage.user)
    ]


def _entries(
    tx: Transaction, caller: Caller, forecast: Forecast, places: Sequence[int]
) -> tuple[QueueEntry, ...]:
    rows = _rows(tx, caller, forecast, places)
    return msgspec.convert(rows, tuple[QueueEntry, ...], from_attributes=True)


def _rows(
    tx: Transaction, caller: Caller, forecast: Forecast, places: Sequence[int]
) -> list[QueueRow]:
    """A job that the caller may not see shows only its size and place, which concern everyone."""
    ordered = [forecast.queue[place] for place in places]
    jobs = queue_rows.read(tx, [waiting.job for waiting in ordered])
    sees = cache(partial(caller.may, Permission.SEE))
    entries = []
    for place, waiting in zip(places, ordered, strict=True):
        if (job := jobs.get(waiting.job)) is None:  # it has left the queue since the forecast
            continue
        is_own, estimate = sees(job.project, job.user), forecast.estimates.get(waiting.job)
        entry = QueueRow(
            position=place + 1,
            id=waiting.job,
            name=job.name if is_own else _HIDDEN,
            state=job.state,
            project=job.project,
            user=job.user if is_own else _HIDDEN,
            count=job.count,
            cpus=job.cpus,
            memory_mib=job.memory_mib,
            time_s=job.time_s,
            submitted_at=job.submitted_at,
            cause=waiting.cause,
            reason=waiting.reason if is_own else _HIDDEN,
            estimated_start=optional_time(estimate.start) if estimate else None,
            estimate_is_rough=estimate is not None and estimate.is_rough,
        )
        entries.append(entry)
    return entries
