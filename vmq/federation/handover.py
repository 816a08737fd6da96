"""What a zone must be told even if it takes many tries: to take a job, or to destroy one."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import exists, select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.federation import caps, mirror, offers
from vmq.federation.link import Link, side_by_side
from vmq.model.errors import Unreachable, VmqError
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Delegation, Zone

_ERRANDS_A_BEAT = 100
"""For each zone."""
_LEASE_TIMEOUTS = 4
_NAME_LENGTH = 20


@dataclass(frozen=True, kw_only=True)
class Errand:
    job_id: int
    link: Link
    spec: JobSpec
    key: str
    """The same at every try, so that a lost reply makes no second job."""
    doomed_id: int | None
    """The zone's id for the job, if the errand is to destroy it."""


def send_off(tx: Transaction, delegation: Delegation, link: Link) -> Errand:
    """Take a lease on the errand, which is also when it is tried again if this process dies."""
    job, remote = delegation.job, delegation.remote
    if not delegation.is_sent:
        delegation.is_sent = True
        jobs.set_wait_reason(job, f"it is being handed to zone {link.name}")
        mirror.set_claim(tx, delegation, caps.full_claim(job))
    delegation.due_at = tx.now + _LEASE_TIMEOUTS * link.timeout_s
    # One project of the zone holds the jobs of all of ours, and perhaps of other parents.
    name = f"{job.name[:_NAME_LENGTH]}.{tx.cluster.id[:6]}.{job.id}"
    return Errand(
        job_id=job.id,
        link=link,
        spec=replace(offers.passed_on(tx, job.spec), name=name, user_data=job.user_data),
        key=f"{tx.cluster.id}-{job.vms[0].id}",
        doomed_id=remote.id if remote else None,
    )


def run(plane: ControlPlane, errand: Errand) -> bool:
    """Return whether the zone answered. If it refuses to take the job, raise that."""
    try:
        with errand.link.client() as client:
            if errand.doomed_id is None:
                remote = client.jobs.submit(errand.spec, idempotency_key=errand.key)
            else:
                remote = client.jobs.act(errand.doomed_id, Verb.DESTROY).job
    except Unreachable:
        with plane.write() as tx:
            _put_off(tx, tx.session.get_one(Delegation, errand.job_id))
        return False
    except VmqError as refusal:
        with plane.write() as tx:
            _give_up(tx, tx.session.get_one(Delegation, errand.job_id), str(refusal))
        raise
    with plane.write() as tx:
        _arrived(tx, tx.session.get_one(Delegation, errand.job_id), errand, remote)
    return True


def run_due(plane: ControlPlane) -> None:
    with plane.read() as tx:
        if not tx.session.scalar(select(exists().where(Delegation.due_at <= tx.now))):
            return
    with plane.write() as tx:
        errands = _due(tx)
    side_by_side(partial(_run_in_turn, plane), errands)


def doom(tx: Transaction, delegation: Delegation, by: str) -> None:
    """Destroy a job whose zone cannot be told now."""
    if not delegation.is_sent:
        mirror.close(tx, delegation, State.CANCELLED, f"it was destroyed by {by}")
        return
    delegation.is_doomed, delegation.due_at = True, delegation.due_at or tx.now
    job = delegation.job
    tx.record("change", f"job {job.name} will be destroyed when zone {job.zone} answers", job)


def _due(tx: Transaction) -> list[list[Errand]]:
    """For each zone that is online. Within a project, no job overtakes one that waits for room."""
    query = select(Delegation, Zone).join(Zone, Zone.cluster_id == Delegation.cluster_id)
    query = query.where(Delegation.due_at <= tx.now, Zone.online).order_by(Delegation.job_id)
    headroom, full = caps.Headroom(tx), set()
    errands: defaultdict[str, list[Errand]] = defaultdict(list)
    for delegation, zone in tx.session.execute(query).all():
        job = delegation.job
        if len(errands[zone.name]) == _ERRANDS_A_BEAT:
            continue
        if not delegation.is_sent:
            if job.project in full:
                continue
            if shortage := headroom.take(job, caps.full_claim(job)):
                jobs.set_wait_reason(job, shortage)
                if not caps.never_fits(tx, job):
                    full.add(job.project)
                continue
        errands[zone.name].append(send_off(tx, delegation, Link.to(tx, zone)))
    return [some for some in errands.values() if some]


def _run_in_turn(plane: ControlPlane, errands: list[Errand]) -> None:
    for errand in errands:
        with suppress(VmqError):  # the job's reason and events tell of a refusal
            if not run(plane, errand):
                return


def _put_off(tx: Transaction, delegation: Delegation) -> None:
    if delegation.due_at is not None:
        delegation.due_at = tx.now + tx.settings.zones.poll_s


def _give_up(tx: Transaction, delegation: Delegation, refusal: str) -> None:
    """A zone that refuses to destroy a job has nothing left of it, as the next poll will show."""
    delegation.due_at, delegation.is_doomed = None, False
    if delegation.remote is None and delegation.is_open:
        mirror.close(tx, delegation, State.FAILED, refusal)


def _arrived(tx: Transaction, delegation: Delegation, errand: Errand, remote: JobView) -> None:
    if delegation.due_at is None:  # the zone was removed meanwhile, or another try got through
        return
    job = delegation.job
    if delegation.remote is None:
        tx.record("change", f"job {job.name} is job {remote.id} of zone {job.zone}", job)
    delegation.is_doomed &= errand.doomed_id is None and remote.state not in ENDED
    delegation.due_at = tx.now if delegation.is_doomed else None
    mirror.follow(tx, delegation, remote)
