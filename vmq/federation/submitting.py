"""Delegates a job that was submitted with `--zone` to the zone that makes the best offer."""

from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import submit
from vmq.control.jobs.identity import find_repeated
from vmq.control.jobs.views import job_view
from vmq.control.lifecycle import jobs
from vmq.control.placement import admission
from vmq.control.planner_input import queued, snapshots
from vmq.control.planner_input.demand import planner_job
from vmq.federation import caps, handover, offers
from vmq.federation.link import Link
from vmq.model.errors import Refused
from vmq.model.jobs import JobSpec
from vmq.model.resources import Resources
from vmq.model.views.jobs import Explanation, JobView
from vmq.model.views.zones import Offer
from vmq.scheduling.admission import beyond_rights
from vmq.scheduling.decisions import Refusal
from vmq.store.tables import Delegation, Image, Job, Zone


def delegate(plane: ControlPlane, caller: Caller, spec: JobSpec, key: str | None) -> JobView | None:
    """Return None, and store nothing, if this cluster's own offer is the best."""
    with plane.read() as tx:
        is_repeated = find_repeated(tx, caller, spec, key) is not None
    if is_repeated:
        with plane.write(caller.name) as tx:  # whose commit waits until a standby has the job
            if earlier := find_repeated(tx, caller, spec, key):
                return job_view(tx, earlier)
    bid = offers.best(plane, caller, spec)
    return None if bid.link is None else _hand_over(plane, caller, spec, key, bid.link, bid.offer)


def dry_run(plane: ControlPlane, caller: Caller, spec: JobSpec) -> Explanation | None:
    """Return None if this cluster's own offer is the best."""
    bid = offers.best(plane, caller, spec)
    if bid.link is None:
        return None
    with plane.read() as tx:
        job, _ = submit.build_job(tx, caller, spec, _in_zone(bid.link, spec, bid.offer))
        shortage = _admit(tx, caller, job)
        return Explanation(
            job=None,
            name=job.name,
            state=job.state,
            cause=shortage and "quota",
            reason=shortage
            or f"it would go to zone {bid.link.name}, at a weight of {bid.weight:.3g}",
            position=None,
            estimated_start=None if shortage else bid.offer.estimated_start,
            hosts=(),
            removed={},
            ahead=(),
        )


def _hand_over(
    plane: ControlPlane, caller: Caller, spec: JobSpec, key: str | None, link: Link, offer: Offer
) -> JobView:
    """The job is committed before the zone hears of it, so no crash can leave it only there."""
    with plane.write(caller.name) as tx:
        if earlier := find_repeated(tx, caller, spec, key):
            return job_view(tx, earlier)
        if tx.session.get(Zone, link.cluster_id) is None:
            raise Refused(f"zone {link.name} has just been removed; submit the job again")
        job = submit.submit(tx, caller, spec, key, _in_zone(link, spec, offer))
        shortage = _admit(tx, caller, job)
        jobs.set_wait_reason(job, shortage)
        delegation = Delegation(
            job=job,
            cluster_id=link.cluster_id,
            is_open=True,
            is_sent=False,
            cancel_requested=False,
            due_at=tx.now,
            claim=Resources(),
        )
        tx.session.add(delegation)
        request = None if shortage else handover.lease_request(tx, delegation, link)
        job_id = job.id
    if request is not None:
        handover.run(plane, request)
    with plane.read() as tx:
        return job_view(tx, tx.session.get_one(Job, job_id))


def _admit(tx: Transaction, caller: Caller, job: Job) -> str | None:
    """The zone sees only this cluster's token, so rights and caps are checked here.

    Return why the job must wait here first, if it must.
    """
    if not caller.admin and not planner_job(job).yields:
        snapshot, waiting = snapshots.build_snapshot(tx), queued.as_waiting(job, job.vms)
        if reason := beyond_rights(snapshot, waiting, tx.now):
            raise admission.refused(f"job {job.name} is refused", Refusal(reason))
        admission.check_reserved_time(tx, caller, f"job {job.name} is refused", waiting)
    shortage = caps.Headroom(tx).take(job, caps.full_claim(job))
    if shortage and (planner_job(job).promised or caps.never_fits(tx, job)):
        raise Refused(f"job {job.name} is refused: {shortage.text}")
    return shortage.text if shortage else None


def _in_zone(link: Link, spec: JobSpec, offer: Offer) -> submit.InZone:
    sizes = {"disk_mib": offer.disk_mib, "memory_mib": offer.memory_mib}
    return submit.InZone(
        link.name, Image(name=spec.image, ref=offer.image, arch=offer.arch, **sizes)
    )
