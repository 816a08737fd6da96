"""Starts that an outside scheduler has decided on.

Such a scheduler takes room for free as soon as it has told a job to leave. A start into that room
is granted at once, and carried out when the job has really gone.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.loading import WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.control.planner_input import queued, snapshots
from vmq.model.states import State
from vmq.scheduling.checks import check_start
from vmq.scheduling.decisions import Plan, Refusal, Start
from vmq.scheduling.snapshot import Active, Phase, Snapshot
from vmq.store.tables import Job

WAITS_FOR_ROOM = "it was told to start, in room that another job is still leaving"


def _will_wait_for_room(job: Job) -> bool:
    return job.state is State.SUSPENDING and job.desired_state is State.RUNNING


def future_snapshot(tx: Transaction, snapshot: Snapshot) -> Snapshot:
    """The cluster once the jobs that are leaving are gone, and the granted ones are in."""
    future = _without_leaving_jobs(tx, snapshot)
    for job in _granted(tx):
        future = _with_job_started(future, job.id, job.granted_hosts or (), tx.now)
    return future


def plan(tx: Transaction) -> Plan:
    """The granted starts whose room is now free. A grant that can no longer be met is revoked."""
    granted = _granted(tx)
    if not granted:
        return Plan()
    present = snapshots.build_snapshot(tx)
    future, starts = _without_leaving_jobs(tx, present), []
    for job in granted:
        hosts = job.granted_hosts or ()
        if refusal := check_start(future, job.id, hosts, tx.now):
            _revoke(tx, job, refusal)
            continue
        future = _with_job_started(future, job.id, hosts, tx.now)
        if check_start(present, job.id, hosts, tx.now) is None:
            present = _with_job_started(present, job.id, hosts, tx.now)
            starts.append(Start(job.id, hosts))
    return Plan(starts=starts)


def _granted(tx: Transaction) -> Sequence[Job]:
    query = select(Job).where(Job.granted_hosts.is_not(None)).options(*WITH_ITS_VMS)
    return sorted(tx.session.scalars(query), key=lambda job: job.id)


def _without_leaving_jobs(tx: Transaction, snapshot: Snapshot) -> Snapshot:
    """A job that is being suspended may already be told to resume, so it is among the waiting."""
    returning = []
    for active in snapshot.active:
        if active.phase is Phase.LEAVING:
            job = tx.session.get_one(Job, active.job.id)
            vms = [vm for vm in job.vms if vm.state in (State.SUSPENDING, State.SUSPENDED)]
            if _will_wait_for_room(job):
                returning.append(replace(queued.as_waiting(job, vms), suspended=True))
    staying = [active for active in snapshot.active if active.phase is not Phase.LEAVING]
    return replace(snapshot, active=staying, waiting=[*snapshot.waiting, *returning])


def _with_job_started(
    snapshot: Snapshot, job_id: int, hosts: tuple[str, ...], now: float
) -> Snapshot:
    waiting = next((each for each in snapshot.waiting if each.job.id == job_id), None)
    if waiting is None:
        return snapshot
    job = waiting.job
    if waiting.homes == hosts:  # where its disks are counted already
        job = replace(job, size=replace(job.size, disk_mib=0))
    return replace(
        snapshot,
        waiting=[each for each in snapshot.waiting if each is not waiting],
        active=[*snapshot.active, Active(job=job, hosts=hosts, since=now, phase=Phase.BUSY)],
    )


def _revoke(tx: Transaction, job: Job, refusal: Refusal) -> None:
    job.granted_hosts = None
    if job.in_queue:
        reason = f"it could not start where it was told to: {refusal.reason.text}"
        jobs.set_wait_reason(job, reason)
        tx.record("warning", f"job {job.name} is back in the queue: {reason}", job)
