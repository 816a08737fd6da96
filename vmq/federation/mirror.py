"""Makes a delegated job's state, claim and charges follow what its zone reports."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import delegated
from vmq.federation.caps import claim_of_one_vm
from vmq.model.resources import Resources
from vmq.model.states import DOWN, ENDED, State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Delegation, Job


def open_delegations(tx: Transaction, cluster_id: str) -> Sequence[Delegation]:
    query = select(Delegation).filter_by(cluster_id=cluster_id, is_open=True)
    with_jobs = joinedload(Delegation.job).selectinload(Job.vms)
    return tx.session.scalars(query.order_by(Delegation.job_id).options(with_jobs)).all()


def is_same_job(known: JobView, seen: JobView) -> bool:
    """A zone that was restored from a backup gives the ids of lost jobs to new ones."""
    return known.vms[0].id == seen.vms[0].id


def update(tx: Transaction, delegation: Delegation, remote: JobView) -> None:
    """Answers may overtake each other, so one that is older than the last is ignored."""
    job, last = delegation.job, delegation.remote
    if last is not None and remote.revision < last.revision:
        remote = last
    if last is None or remote.revision > last.revision or job.state is not remote.state:
        delegation.remote = remote
        job.spec = replace(job.spec, time_s=remote.time_s, priority=remote.priority)
        delegated.copy_state(tx, job, remote)
    if (delegation.claimed_until or 0) <= tx.now:
        delegation.is_open = remote.state not in ENDED or job.result is None
        set_claim(tx, delegation, _claim_of(job, remote))


def mark_unknown(tx: Transaction, delegation: Delegation) -> None:
    """The job keeps its claim, and is never given to another zone: it may well be running."""
    if delegation.is_sent:
        delegated.mark_unknown(tx, delegation.job, f"zone {delegation.job.zone} is offline")


def close(tx: Transaction, delegation: Delegation, state: State, reason: str) -> None:
    """End a job here, without confirmation from the zone."""
    delegation.is_open, delegation.due_at, delegation.remote = False, None, None
    set_claim(tx, delegation, Resources())
    delegated.end(tx, delegation.job, state, reason)


def set_claim(tx: Transaction, delegation: Delegation, claim: Resources) -> None:
    if claim != delegation.claim:
        delegation.claim = claim
        tx.wake_placement()


def _claim_of(job: Job, remote: JobView) -> Resources:
    """A job that waits in its zone counts in full, since the zone starts it without asking."""
    left = sum(vm.state not in DOWN for vm in remote.vms)
    with_disks = sum(vm.state not in ENDED for vm in remote.vms)
    computing = left if remote.in_queue or remote.state in delegated.IN_USE else 0
    return replace(claim_of_one_vm(job) * computing, disk_mib=job.size.disk_mib * with_disks)
