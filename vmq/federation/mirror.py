"""Makes a delegated job's state, claim and charges follow what its zone reports."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import bookings
from vmq.control.lifecycle.reconcile import NOTICES, announce, touch
from vmq.model.resources import Resources
from vmq.model.states import DOWN, ENDED, ON_HOST, State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Delegation, Job

_IN_USE = ON_HOST | {State.UNKNOWN}


def open_in(tx: Transaction, cluster_id: str) -> Sequence[Delegation]:
    query = select(Delegation).filter_by(cluster_id=cluster_id, is_open=True)
    with_jobs = joinedload(Delegation.job).selectinload(Job.vms)
    return tx.session.scalars(query.order_by(Delegation.job_id).options(with_jobs)).all()


def is_same_job(known: JobView, seen: JobView) -> bool:
    """A zone that was restored from a backup gives the ids of lost jobs to new ones."""
    return known.vms[0].id == seen.vms[0].id


def follow(tx: Transaction, delegation: Delegation, remote: JobView) -> None:
    """Answers may overtake each other, so one that is older than the last is passed over."""
    job, last = delegation.job, delegation.remote
    if last is not None and remote.revision < last.revision:
        remote = last
    if last is None or remote.revision > last.revision or job.state is not remote.state:
        delegation.remote = remote
        _copy(tx, job, remote)
    if (delegation.claimed_until or 0) <= tx.now:
        delegation.is_open = remote.state not in ENDED
        set_claim(tx, delegation, _claim_of(job, remote))


def lose_sight(tx: Transaction, delegation: Delegation) -> None:
    """The job keeps its claim, and is never given to another zone: it may well be running."""
    if delegation.is_sent and delegation.job.state not in ENDED:
        set_state(tx, delegation.job, State.UNKNOWN, f"zone {delegation.job.zone} is offline")


def close(tx: Transaction, delegation: Delegation, state: State, reason: str) -> None:
    """End a job here, without the zone's word."""
    job = delegation.job
    for vm in job.vms:
        if vm.charged_since is not None:
            bookings.charge(tx, vm, min(vm.charged_since, tx.now))
        vm.state, vm.charged_since = state, None
    job.clock_since = None
    delegation.is_open, delegation.due_at, delegation.remote = False, None, None
    set_claim(tx, delegation, Resources())
    set_state(tx, job, state, reason)


def set_claim(tx: Transaction, delegation: Delegation, claim: Resources) -> None:
    if claim != delegation.claim:
        delegation.claim = claim
        tx.wake_placement()


def set_state(
    tx: Transaction, job: Job, state: State, reason: str | None, notice: str | None = None
) -> None:
    was, job.state, job.reason = job.state, state, reason
    touch(tx, job)
    if state is not was:
        job.ended_at = tx.now if state in ENDED else None
        announce(tx, job, notice or NOTICES.get(state))


def _copy(tx: Transaction, job: Job, remote: JobView) -> None:
    _meter(tx, job, remote)
    for vm, theirs in zip(job.vms, remote.vms, strict=True):
        if theirs.state is not State.UNKNOWN:
            vm.state = theirs.state
    started_at = remote.started_at.timestamp() if remote.started_at else None
    notice = None
    if started_at not in (None, job.started_at) and remote.state in ON_HOST:
        notice = "resumed" if job.used_s else "started"
    job.started_at = started_at
    job.spec = replace(job.spec, time_s=remote.time_s, priority=remote.priority)
    job.estimated_start = remote.estimated_start.timestamp() if remote.estimated_start else None
    set_state(
        tx,
        job,
        remote.state,
        remote.reason and remote.reason.replace(remote.name, job.name),
        notice,
    )


def _meter(tx: Transaction, job: Job, remote: JobView) -> None:
    """Charge by the zone's count of time, which misses no run that fell between two polls."""
    if remote.time_used_s < job.used_s:  # `start` has set the count back
        job.used_s = 0.0
    began = tx.now - (remote.time_used_s - job.used_s)
    is_in_use = remote.state in _IN_USE
    for vm, theirs in zip(job.vms, remote.vms, strict=True):
        if is_in_use and theirs.state not in DOWN:
            vm.charged_since = began
        elif vm.charged_since is not None or vm.state not in DOWN:
            vm.charged_since = None
            if began < tx.now:
                bookings.charge(tx, vm, began)
    job.clock_since = began if is_in_use and remote.started_at else None
    if not is_in_use:
        job.used_s = remote.time_used_s


def _claim_of(job: Job, remote: JobView) -> Resources:
    """A job that waits in its zone counts in full, since the zone starts it without asking."""
    left = sum(vm.state not in DOWN for vm in remote.vms)
    with_disks = sum(vm.state not in ENDED for vm in remote.vms)
    computing = left if remote.in_queue or remote.state in _IN_USE else 0
    size = job.size
    return Resources(size.cpus * computing, size.memory_mib * computing, size.disk_mib * with_disks)
