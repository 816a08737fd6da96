"""`queue`, `why` and `shares`: what the planner says of the cluster as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.gates import closed_gate
from vmq.control.placement import grants
from vmq.control.planner_input import snapshots
from vmq.model.states import State
from vmq.model.units import HOUR_S, optional_time, to_datetime
from vmq.model.views.accounts import ShareRow
from vmq.model.views.jobs import Explanation, QueueEntry
from vmq.scheduling import planner
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Snapshot
from vmq.store.tables import Job

_MAX_AHEAD = 5
_HIDDEN = "-"
_RECOVERING = "the cluster was restored from a backup, and not every host has reported since"


@dataclass(frozen=True)
class Forecast:
    """Why one job in the queue waits, and when and where it will start."""

    job: int
    cause: str | None
    reason: str
    start: float | None = None
    hosts: tuple[str, ...] = ()
    removed: tuple[tuple[str, int], ...] = ()


def forecasts(tx: Transaction, snapshot: Snapshot | None = None) -> list[Forecast]:
    """One for each job in the queue, in order."""
    plan = planner.plan(snapshot or snapshots.build_snapshot(tx), tx.now, explain=True)
    found = [Forecast(s.job, None, "there is room for it", tx.now, s.hosts) for s in plan.starts]
    for wait in plan.waits:
        cause, hosts = wait.reason.cause, wait.slot.hosts if wait.slot else ()
        removed = tuple(wait.reason.removed.items())
        found.append(
            Forecast(wait.job, cause, wait.reason.text, wait.estimated_start, hosts, removed)
        )
    gated = select(Job).where(Job.in_queue, Job.gate.is_not(None)).order_by(Job.id)
    found += [Forecast(job.id, None, _own_reason(tx, job)) for job in tx.session.scalars(gated)]
    if tx.cluster.recovering:
        return [Forecast(forecast.job, None, _RECOVERING) for forecast in found]
    return _under_maui(tx, found) if tx.settings.wiki.is_on else found


def _under_maui(tx: Transaction, found: Sequence[Forecast]) -> list[Forecast]:
    """The planner can still say what a job lacks, but not when or where it will start."""
    granted = set(tx.session.scalars(select(Job.id).where(Job.granted_hosts.is_not(None))))
    return [
        Forecast(each.job, None, grants.WAITS_FOR_ROOM)
        if each.job in granted
        else Forecast(each.job, each.cause, f"Maui has not started it; {each.reason}")
        for each in found
    ]


def queue(tx: Transaction, caller: Caller, limit: int) -> list[QueueEntry]:
    return _entries(tx, caller, forecasts(tx)[:limit])


def why(tx: Transaction, caller: Caller, job: Job, snapshot: Snapshot | None = None) -> Explanation:
    ordered = forecasts(tx, snapshot) if job.in_queue or snapshot else []
    place = next((index for index, each in enumerate(ordered) if each.job == job.id), None)
    if place is None:
        hosts = tuple(vm.host for vm in job.vms if vm.host)
        own = Forecast(job.id, None, job.reason or _own_reason(tx, job), hosts=hosts)
    else:
        own = ordered[place]
    return Explanation(
        job=job.id,
        name=job.name,
        state=job.state,
        cause=own.cause,
        reason=own.reason,
        stop_reason=job.stop_reason,
        position=None if place is None else place + 1,
        estimated_start=optional_time(own.start),
        hosts=own.hosts,
        removed=dict(own.removed),
        ahead=tuple(_entries(tx, caller, ordered[: min(place or 0, _MAX_AHEAD)])),
    )


def _own_reason(tx: Transaction, job: Job) -> str:
    """Why a job that the planner is not asked about does not run."""
    if closed := closed_gate(tx, job):
        return closed.reason
    return _NOT_WAITING.get(job.state, "it is not waiting")


_NOT_WAITING = {
    State.STOPPED: "it is stopped until `vmq start`",
    State.UNKNOWN: "its host is silent; see `vmq host list`",
}


def shares(tx: Transaction, caller: Caller) -> list[ShareRow]:
    """Everyone sees how the projects stand, and only members how the users in one do."""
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
        if usage.user is None or caller.sees(usage.project)
    ]


def _entries(tx: Transaction, caller: Caller, ordered: Sequence[Forecast]) -> list[QueueEntry]:
    """Other projects' jobs show their size and place, which concern everyone, and no more."""
    rows = tx.session.scalars(select(Job).where(Job.id.in_([each.job for each in ordered])))
    jobs = {job.id: job for job in rows}
    entries = []
    for position, forecast in enumerate(ordered, 1):
        job = jobs[forecast.job]
        is_own = caller.sees(job.project)
        entry = QueueEntry(
            position=position,
            id=job.id,
            name=job.name if is_own else _HIDDEN,
            state=job.state,
            project=job.project,
            user=job.user if is_own else _HIDDEN,
            count=job.spec.count,
            cpus=job.size.cpus,
            memory_mib=job.size.memory_mib,
            time_s=job.spec.time_s,
            submitted_at=to_datetime(job.submitted_at),
            cause=forecast.cause,
            reason=forecast.reason if is_own else _HIDDEN,
            estimated_start=optional_time(forecast.start),
        )
        entries.append(entry)
    return entries
