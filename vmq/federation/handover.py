"""Requests that are retried until the zone answers: to take a job, or to destroy one."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import exists, select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs, profile_keys
from vmq.federation import caps, mirror, offers
from vmq.federation.link import Link, in_parallel
from vmq.model.errors import Unreachable, VmqError
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.states import ENDED, State
from vmq.model.views.jobs import JobView
from vmq.store.tables import Delegation, Zone

_MAX_REQUESTS_PER_TICK = 100
"""For each zone."""
_LEASE_TIMEOUTS = 4
_NAME_LENGTH = 20


@dataclass(frozen=True, kw_only=True)
class ZoneRequest:
    job_id: int
    link: Link
    spec: JobSpec
    key: str
    """The same at every try, so that a lost reply makes no second job."""
    destroy_id: int | None
    """The zone's id for the job, if the request is to destroy it."""


def lease_request(tx: Transaction, delegation: Delegation, link: Link) -> ZoneRequest:
    """Lease the request to this process. If the process dies, it is retried when the lease ends."""
    job, remote = delegation.job, delegation.remote
    if not delegation.is_sent:
        delegation.is_sent = True
        for vm in job.vms:
            profile_keys.copy_to(tx, vm)
        jobs.set_wait_reason(job, f"it is being handed to zone {link.name}")
        mirror.set_claim(tx, delegation, caps.full_claim(job))
    delegation.due_at = tx.now + _LEASE_TIMEOUTS * link.timeout_s
    # One project of the zone holds the jobs of all our projects, and perhaps of other parents.
    name = f"{job.name[:_NAME_LENGTH]}.{tx.cluster.id[:6]}.{job.id}"
    spec, keys = offers.forwarded_spec(tx, job.spec), profile_keys.all_keys(job.vms[0])
    return ZoneRequest(
        job_id=job.id,
        link=link,
        spec=replace(spec, name=name, user_data=job.user_data, ssh_keys=keys),
        key=f"{tx.cluster.id}-{job.vms[0].id}",
        destroy_id=remote.id if remote else None,
    )


def run(plane: ControlPlane, request: ZoneRequest) -> bool:
    """Return whether the zone answered. If it refuses to take the job, raise that."""
    try:
        with request.link.client() as client:
            if request.destroy_id is None:
                remote = client.jobs.submit(request.spec, idempotency_key=request.key)
            else:
                remote = client.jobs.act(request.destroy_id, Verb.DESTROY).job
    except Unreachable:
        with plane.write() as tx:
            _retry_later(tx, tx.session.get_one(Delegation, request.job_id))
        return False
    except VmqError as refusal:
        with plane.write() as tx:
            _record_refusal(tx, tx.session.get_one(Delegation, request.job_id), str(refusal))
        raise
    with plane.write() as tx:
        _record_answer(tx, tx.session.get_one(Delegation, request.job_id), request, remote)
    return True


def run_due(plane: ControlPlane) -> None:
    with plane.read() as tx:
        if not tx.session.scalar(select(exists().where(Delegation.due_at <= tx.now))):
            return
    with plane.write() as tx:
        requests = _lease_due(tx)
    in_parallel(partial(_send_in_order, plane), requests)


def request_cancel(tx: Transaction, delegation: Delegation, by: str) -> None:
    """Destroy a job whose zone cannot be reached: now if it was never sent, or else later."""
    if not delegation.is_sent:
        mirror.close(tx, delegation, State.CANCELLED, f"it was destroyed by {by}")
        return
    delegation.cancel_requested, delegation.due_at = True, delegation.due_at or tx.now
    job = delegation.job
    tx.record("change", f"job {job.name} will be destroyed when zone {job.zone} answers", job)


def _lease_due(tx: Transaction) -> list[list[ZoneRequest]]:
    """Return a list for each online zone. No job overtakes one that awaits room in its cap."""
    query = select(Delegation, Zone).join(Zone, Zone.cluster_id == Delegation.cluster_id)
    query = query.where(Delegation.due_at <= tx.now, Zone.online).order_by(Delegation.job_id)
    headroom, full = caps.Headroom(tx), set()
    requests: defaultdict[str, list[ZoneRequest]] = defaultdict(list)
    for delegation, zone in tx.session.execute(query).all():
        job = delegation.job
        if len(requests[zone.name]) == _MAX_REQUESTS_PER_TICK:
            continue
        if not delegation.is_sent:
            if (job.project, None) in full or (job.project, job.user) in full:
                continue
            if shortage := headroom.take(job, caps.full_claim(job)):
                jobs.set_wait_reason(job, shortage.text)
                if not caps.never_fits(tx, job):
                    full.add((job.project, shortage.user))
                continue
        requests[zone.name].append(lease_request(tx, delegation, Link.to(tx, zone)))
    return [some for some in requests.values() if some]


def _send_in_order(plane: ControlPlane, requests: list[ZoneRequest]) -> None:
    for request in requests:
        with suppress(VmqError):  # a refusal is recorded in the job's reason and events
            if not run(plane, request):
                return


def _retry_later(tx: Transaction, delegation: Delegation) -> None:
    if delegation.due_at is not None:
        delegation.due_at = tx.now + tx.settings.zones.poll_s


def _record_refusal(tx: Transaction, delegation: Delegation, refusal: str) -> None:
    """A zone that refuses to destroy a job has nothing left of it, as the next poll will show."""
    delegation.due_at, delegation.cancel_requested = None, False
    if delegation.remote is None and delegation.is_open:
        mirror.close(tx, delegation, State.FAILED, refusal)


def _record_answer(
    tx: Transaction, delegation: Delegation, request: ZoneRequest, remote: JobView
) -> None:
    if delegation.due_at is None:  # the zone was removed meanwhile, or another try got through
        return
    job = delegation.job
    if delegation.remote is None:
        tx.record("change", f"job {job.name} is job {remote.id} of zone {job.zone}", job)
    delegation.cancel_requested &= request.destroy_id is None and remote.state not in ENDED
    delegation.due_at = tx.now if delegation.cancel_requested else None
    mirror.update(tx, delegation, remote)
