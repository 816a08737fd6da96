"""Shows what has happened to jobs, and what their guests use."""

from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, case, select
from sqlalchemy.orm import QueryableAttribute, selectinload, undefer

from vmq.control.core.access import Caller, isolated_projects
from vmq.control.core.transaction import Transaction
from vmq.model.units import to_datetime
from vmq.model.views.jobs import EventView, VmStats
from vmq.store.tables import Booking, Event, HostHeartbeat, Job, Vm


def list_events(
    tx: Transaction, caller: Caller, job: Job | None, after: int | None, limit: int
) -> list[EventView]:
    query = select(Event, Job.name, _owner(tx, caller)).outerjoin(Job, Job.id == Event.job_id)
    query = query.where(
        _is_of(job, Event.job_id) if job else caller.sees_owned(Job.project, Job.user)
    )
    if after is None:
        rows = tx.session.execute(query.order_by(Event.id.desc()).limit(limit)).all()[::-1]
    else:
        rows = tx.session.execute(
            query.where(Event.id > after).order_by(Event.id).limit(limit)
        ).all()
    return [
        EventView(
            id=event.id,
            at=to_datetime(event.at),
            kind=event.kind,
            job=event.job_id,
            job_name=name,
            vm=event.vm,
            host=event.host,
            user=event.user,
            state=event.state,
            message=event.message,
            job_owner=owner,
        )
        for event, name, owner in rows
    ]


def list_stats(tx: Transaction, caller: Caller, job: Job | None) -> list[VmStats]:
    """The latest sample of each guest in memory, from the host that it is known to be on."""
    query = select(Vm, _owner(tx, caller)).join_from(Vm, Booking).join(Vm.job)
    query = query.where(Booking.active, Booking.host == Vm.host)
    query = query.where(_is_of(job, Job.id) if job else caller.sees_owned(Job.project, Job.user))
    vms = tx.session.execute(query.options(selectinload(Vm.job)).order_by(Job.id, Vm.index)).all()
    heartbeats = select(HostHeartbeat).where(HostHeartbeat.host.in_({vm.host for vm, _ in vms}))
    samples = {
        (heartbeat.host, sample.vm): (heartbeat, sample)
        for heartbeat in tx.session.scalars(heartbeats.options(undefer(HostHeartbeat.samples)))
        for sample in heartbeat.samples
    }
    stats = []
    for vm, owner in vms:
        if found := samples.get((vm.host or "", vm.id)):
            heartbeat, sample = found
            place = {"job": vm.job_id, "project": vm.job.project, "host": heartbeat.host}
            figures: dict[str, Any] = asdict(sample) | place | {"vm": vm.name, "owner": owner}
            stats.append(VmStats(at=to_datetime(heartbeat.seen_at or tx.now), **figures))
    return stats


def _owner(tx: Transaction, caller: Caller) -> ColumnElement[str | None]:
    """The job's user, where its name alone would not tell the caller which job it is."""
    is_isolated = Job.project.in_(sorted(isolated_projects(tx, caller)))
    return case((is_isolated & (Job.user != caller.name), Job.user))


def _is_of(job: Job, job_id: QueryableAttribute[Any]) -> ColumnElement[bool]:
    """An array stands for its tasks too."""
    return (
        job_id.between(job.id, job.id + len(job.spec.indices)) if job.is_array else job_id == job.id
    )
