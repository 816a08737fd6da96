"""`queue`, `why` and `shares`: the planner's own account of the cluster as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.placement import grants
from vmq.control.planner_input import queued, snapshots
from vmq.model.states import State
from vmq.model.units import HOUR_S, optional_time, to_datetime
from vmq.model.views.accounts import ShareRow
from vmq.model.views.jobs import Explanation, QueueEntry
from vmq.scheduling import planner
from vmq.scheduling.policies import fairshare
from vmq.scheduling.snapshot import Snapshot
from vmq.store.tables import Job

_AHEAD = 5
_HIDDEN = "-"
_RECOVERING = "the cluster was restored from a backup, and not every host has reported since"


@dataclass(frozen=True)
class Prospect:
    """What lies ahead for one job in the queue."""

    job: int
    cause: str | None
    reason: str
    start: float | None = None
    hosts: tuple[str, ...] = ()
    removed: tuple[tuple[str, int], ...] = ()


def prospects(tx: Transaction, snapshot: Snapshot | None = None) -> list[Prospect]:
    """One for each job in the queue, in order."""
    plan = planner.plan(snapshot or snapshots.build_snapshot(tx), tx.now, explain=True)
    found = [Prospect(s.job, None, "there is room for it", tx.now, s.hosts) for s in plan.starts]
    for wait in plan.waits:
        cause, hosts = wait.reason.cause, wait.slot.hosts if wait.slot else ()
        removed = tuple(wait.reason.removed.items())
        found.append(
            Prospect(wait.job, cause, wait.reason.text, wait.estimated_start, hosts, removed)
        )
    planned = {prospect.job for prospect in found}
    for job in tx.session.scalars(select(Job).where(Job.in_queue, ~Job.fresh).order_by(Job.id)):
        if job.id not in planned:
            found.append(Prospect(job.id, None, queued.hindrance(job) or "it is next"))
    if tx.cluster.recovering:
        return [Prospect(prospect.job, None, _RECOVERING) for prospect in found]
    return _left_to_maui(tx, found) if tx.settings.wiki.is_on else found


def _left_to_maui(tx: Transaction, found: Sequence[Prospect]) -> list[Prospect]:
    """The planner can still say what a job lacks, but not when or where it will start."""
    granted = set(tx.session.scalars(select(Job.id).where(Job.granted_hosts.is_not(None))))
    return [
        Prospect(each.job, None, grants.WAITS_FOR_ROOM)
        if each.job in granted
        else Prospect(each.job, each.cause, f"Maui has not started it; {each.reason}")
        for each in found
    ]


def queue(tx: Transaction, caller: Caller, limit: int) -> list[QueueEntry]:
    return _entries(tx, caller, prospects(tx)[:limit])


def why(tx: Transaction, caller: Caller, job: Job, snapshot: Snapshot | None = None) -> Explanation:
    line = prospects(tx, snapshot) if job.in_queue or snapshot else []
    place = next((index for index, each in enumerate(line) if each.job == job.id), None)
    if place is None:
        own = Prospect(job.id, None, job.reason or _RESTING.get(job.state, "it is not waiting"))
        own = replace(own, hosts=tuple(vm.host for vm in job.vms if vm.host))
    else:
        own = line[place]
    return Explanation(
        job=job.id,
        name=job.name,
        state=job.state,
        cause=own.cause,
        reason=own.reason,
        position=None if place is None else place + 1,
        estimated_start=optional_time(own.start),
        hosts=own.hosts,
        removed=dict(own.removed),
        ahead=tuple(_entries(tx, caller, line[: min(place or 0, _AHEAD)])),
    )


_RESTING = {
    State.HELD: "it is held until `vmq release`",
    State.SUSPENDED: "it is suspended until `vmq resume`",
    State.STOPPED: "it is stopped until `vmq start`",
    State.UNKNOWN: "its host is silent; see `vmq host list`",
}


def shares(tx: Transaction, caller: Caller) -> list[ShareRow]:
    """Everyone sees how the projects stand, and only members how the users in one do."""
    return [
        ShareRow(
            project=standing.project,
            user=standing.user,
            share=standing.share,
            cpu_hours=standing.cpu_s / HOUR_S,
            memory_gib_hours=standing.memory_mib_s / 1024 / HOUR_S,
            used=standing.used,
            factor=standing.factor,
        )
        for standing in fairshare.usages(snapshots.build_snapshot(tx), tx.now)
        if standing.user is None or caller.sees(standing.project)
    ]


def _entries(tx: Transaction, caller: Caller, line: Sequence[Prospect]) -> list[QueueEntry]:
    """Other projects' jobs show their size and place, which concern everyone, and no more."""
    rows = tx.session.scalars(select(Job).where(Job.id.in_([each.job for each in line])))
    jobs = {job.id: job for job in rows}
    entries = []
    for position, prospect in enumerate(line, 1):
        job = jobs[prospect.job]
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
            cause=prospect.cause,
            reason=prospect.reason if is_own else _HIDDEN,
            estimated_start=optional_time(prospect.start),
        )
        entries.append(entry)
    return entries
