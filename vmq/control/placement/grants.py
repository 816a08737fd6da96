"""Starts that an outside scheduler has decided on.

Such a scheduler takes room for free as soon as it has told a job to leave. A start into that room
is granted at once, and carried out when the job has really gone.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.loading import WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import touch
from vmq.control.planner_input import queued, snapshots
from vmq.model.states import State
from vmq.scheduling.checks import check_start
from vmq.scheduling.decisions import Plan, Refusal, Start
from vmq.scheduling.snapshot import Active, Phase, Snapshot
from vmq.store.tables import Job

WAITS_FOR_ROOM = "it was told to start, in room that another job is still leaving"


def is_leaving_to_return(job: Job) -> bool:
    return job.state is State.SUSPENDING and job.resumes


def foresee(tx: Transaction, snapshot: Snapshot) -> Snapshot:
    """The cluster once the jobs that are leaving are gone, and the granted ones are in."""
    future = _vacated(tx, snapshot)
    for job in _granted(tx):
        future = _started(future, job.id, job.granted_hosts or (), tx.now)
    return future


def plan(tx: Transaction) -> Plan:
    """The granted starts whose room is now free. A grant that can no longer be met lapses."""
    jobs = _granted(tx)
    if not jobs:
        return Plan()
    present = snapshots.build_snapshot(tx)
    future, starts = _vacated(tx, present), []
    for job in jobs:
        hosts = job.granted_hosts or ()
        if refusal := check_start(future, job.id, hosts, tx.now):
            _lapse(tx, job, refusal)
            continue
        future = _started(future, job.id, hosts, tx.now)
        if check_start(present, job.id, hosts, tx.now) is None:
            present = _started(present, job.id, hosts, tx.now)
            job.granted_hosts = None
            starts.append(Start(job.id, hosts))
    return Plan(starts=starts)


def _granted(tx: Transaction) -> Sequence[Job]:
    query = select(Job).where(Job.granted_hosts.is_not(None)).options(*WITH_ITS_VMS)
    return sorted(tx.session.scalars(query), key=lambda job: job.id)


def _vacated(tx: Transaction, snapshot: Snapshot) -> Snapshot:
    """A job that is being suspended may already be told to resume, so it is among the waiting."""
    returning = []
    for active in snapshot.active:
        if active.phase is Phase.LEAVING:
            job = tx.session.get_one(Job, active.job.id)
            vms = [vm for vm in job.vms if vm.state in (State.SUSPENDING, State.SUSPENDED)]
            if is_leaving_to_return(job):
                returning.append(replace(queued.as_waiting(job, vms), suspended=True))
    staying = [active for active in snapshot.active if active.phase is not Phase.LEAVING]
    return replace(snapshot, active=staying, waiting=[*snapshot.waiting, *returning])


def _started(snapshot: Snapshot, job_id: int, hosts: tuple[str, ...], now: float) -> Snapshot:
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


def _lapse(tx: Transaction, job: Job, refusal: Refusal) -> None:
    job.granted_hosts = None
    touch(tx, job)
    if job.in_queue:
        job.reason = f"it could not start where it was told to: {refusal.reason.text}"
        tx.record("warning", f"job {job.name} is back in the queue: {job.reason}", job)
