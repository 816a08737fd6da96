"""GETNODES and GETJOBS: the state table, in Maui's records."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sqlalchemy import ColumnElement, select, true

from vmq.control.core.loading import WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import planner_job
from vmq.control.planner_input.supply import bookable
from vmq.model.hosts import HostState
from vmq.model.states import ENDED, ON_HOST, State
from vmq.model.units import optional_time, to_datetime
from vmq.store.tables import Host, Job, Maintenance
from vmq.wiki.eligibility import Eligibility
from vmq.wiki.errors import WikiError
from vmq.wiki.framing import MAX_BODY_BYTES
from vmq.wiki.job_states import FINAL, freed_hosts, maui_state, task_list, task_vms
from vmq.wiki.names import JobLabel
from vmq.wiki.records import JobRecord, JobState, NodeRecord, NodeState
from vmq.wiki.requests import Query
from vmq.wiki.task_lists import TaskLists

_MAX_RECORDS_BYTES = MAX_BODY_BYTES - 200
"""The rest of a reply is for the envelope and the count."""
_NODE_STATES = {HostState.UP: NodeState.USABLE, HostState.DRAINING: NodeState.DRAINING}
_PLACED = sorted({*ON_HOST, State.UNKNOWN, State.SUSPENDED})
_FINISHED = sorted({*ENDED, State.STOPPED})


def nodes(tx: Transaction, query: Query) -> list[NodeRecord]:
    begun = tx.session.scalars(select(Maintenance).where(Maintenance.start_at <= tx.now)).all()
    records = []
    for host in tx.session.scalars(select(Host).order_by(Host.name)):
        windows = [each for each in begun if each.host == host.name]
        changes = (each.end_at if each.end_at <= tx.now else each.start_at for each in windows)
        if query.selects(host.name, to_datetime(max([host.changed_at, *changes]))):
            records.append(
                _node(host, in_maintenance=any(each.end_at > tx.now for each in windows))
            )
    return records


def jobs(tx: Transaction, query: Query, task_lists: TaskLists) -> list[JobRecord]:
    """List as many jobs as Maui can take, with the running and suspended ones first."""
    selected: Iterator[JobRecord] = (
        record
        for record, changed_at in _job_records(tx, _named_in(query))
        if query.selects(str(record.label), to_datetime(changed_at))
    )
    if query.names is None:  # Maui asks for no job by name, so any other query is someone else's
        selected = task_lists.poll(selected)
    records, free_bytes = [], _MAX_RECORDS_BYTES
    for record in islice(selected, tx.settings.wiki.most_jobs):
        if (free_bytes := free_bytes - len(f"#{record}")) < 0:
            break
        records.append(record)
    return records


def _node(host: Host, *, in_maintenance: bool) -> NodeRecord:
    state, size = _NODE_STATES.get(host.state, NodeState.DOWN), bookable(host)
    is_closed = in_maintenance or not host.takes_jobs
    return NodeRecord(
        name=host.name,
        state=NodeState.DRAINING if is_closed and state is NodeState.USABLE else state,
        cpus=size.cpus,
        memory_mib=size.memory_mib,
    )


def _named_in(query: Query) -> ColumnElement[bool]:
    if query.names is None:
        return true()
    ids = []
    for name in query.names:
        with suppress(WikiError):  # a malformed label matches no job
            ids.append(JobLabel.parse(name).id)
    return Job.id.in_(ids)


def _job_records(tx: Transaction, named: ColumnElement[bool]) -> Iterator[tuple[JobRecord, float]]:
    """Yield each record with the time of its last change."""
    eligibility = Eligibility(tx)
    for job in _shown_jobs(tx, named):
        record = _job(tx, job)
        if record.state is not JobState.IDLE:
            yield record, job.changed_at
        elif (opening := eligibility.offer(job.id)) is None:
            yield replace(record, state=JobState.HOLD), tx.now
        else:
            changed_at = tx.now if opening.depends_on_others else job.changed_at
            yield replace(record, allowed_hosts=opening.hosts), changed_at


def _shown_jobs(tx: Transaction, named: ColumnElement[bool]) -> Iterator[Job]:
    wiki, is_granted = tx.settings.wiki, Job.granted_hosts.is_not(None)
    is_placed = Job.state.in_(_PLACED) & (~Job.in_queue | Job.started_at.is_not(None))
    ended_recently = Job.state.in_(_FINISHED) & (Job.changed_at > tx.now - wiki.show_ended_s)
    is_held = (Job.state == State.HELD) | ((Job.state == State.QUEUED) & Job.awaits_turn)
    groups = (is_placed | is_granted, Job.in_queue, ended_recently, is_held)
    has_vms_here = Job.zone.is_(None) & ~Job.is_array & Job.attempt_of.is_(None)
    ours = select(Job).where(named, has_vms_here).options(*WITH_ITS_VMS)
    seen = set()
    for group in groups:
        for job in tx.session.scalars(ours.where(group).order_by(Job.id).limit(wiki.most_jobs)):
            if job.id not in seen:
                seen.add(job.id)
                yield job


def _job(tx: Transaction, job: Job) -> JobRecord:
    spec, wiki, state = job.spec, tx.settings.wiki, maui_state(job)
    record = JobRecord(
        label=JobLabel.of(job.name, job.id),
        state=state,
        user=job.user,
        project=job.project,
        queued_at=to_datetime(job.queued_at),
        limit_s=None if spec.time_s is None else math.ceil(spec.time_s),
        vms=len(task_vms(job)),
        cpus=job.size.cpus,
        memory_mib=job.size.memory_mib,
        apart=spec.apart,
        not_before=spec.at,
        deadline=spec.deadline,
        qos=wiki.preemptible_qos if planner_job(job).yields else wiki.other_qos,
    )
    if state in (JobState.IDLE, JobState.HOLD):
        return record
    ended_at = (job.ended_at or job.changed_at) if state in FINAL else None
    # Maui counts a limit from STARTTIME, so that is put as if the job had run without a break.
    started_at = (job.clock_since or job.changed_at) - job.used_s
    has_run = job.started_at is not None or job.used_s > 0
    return replace(
        record,
        hosts=task_list(job),
        freed_hosts=freed_hosts(job),
        started_at=None if ended_at and not has_run else to_datetime(started_at),
        ended_at=optional_time(ended_at),
    )
