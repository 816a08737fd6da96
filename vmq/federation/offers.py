"""Asks this cluster and its zones what they would do with a job, and picks the best."""

import math
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import select

from vmq.control.core.access import Caller, find_project
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import identity, submit
from vmq.control.placement import admission
from vmq.control.planner_input import queued, snapshots
from vmq.control.runtime.submissions import check_for_loop
from vmq.federation import zones
from vmq.federation.link import Link, in_parallel
from vmq.model.errors import NotFound, Refused, VmqError
from vmq.model.jobs import ANY_ZONE, MAX_ZONE_HOPS, JobSpec, Quota
from vmq.model.units import optional_time
from vmq.model.views.zones import Offer
from vmq.scheduling import checks
from vmq.scheduling.decisions import Refusal
from vmq.store.tables import Zone


@dataclass(frozen=True)
class Bidder:
    link: Link
    weight_offset: float
    weight_scale: float


@dataclass(frozen=True)
class Bid:
    offer: Offer
    weight: float
    link: Link | None = None
    """None for this cluster's own hosts."""


def best(plane: ControlPlane, caller: Caller, spec: JobSpec) -> Bid:
    """The lowest weight wins, then the earliest start, then this cluster, then the first name."""
    answers: list[Bid | VmqError] = []
    with plane.read() as tx:
        check_for_loop(tx, spec)
        project = find_project(tx, caller, spec.project)
        identity.find_owner(tx, caller, project.name, spec)
        submit.check_time(project, spec)
        bidders = _bidders(tx, spec)
        if spec.zone in (None, ANY_ZONE):
            answers.append(_own_bid(tx, caller, spec))
        if bidders:
            onward = forwarded_spec(tx, replace(spec, time_s=spec.time_s or project.terms.ttl_s))
    if bidders:
        answers += in_parallel(partial(_request_bid, onward), bidders)
    if bids := [answer for answer in answers if isinstance(answer, Bid)]:
        return min(bids, key=lambda bid: (bid.weight, _start_of(bid.offer)))
    if len(answers) == 1 and isinstance(answers[0], VmqError):
        raise answers[0]
    raise Refused("no zone takes the job. Here: " + "; ".join(map(str, answers)))


def forwarded_spec(tx: Transaction, spec: JobSpec) -> JobSpec:
    """A zone that was named runs the job itself. Under `any`, it may delegate the job again."""
    zone = ANY_ZONE if spec.zone == ANY_ZONE else None
    via = (*spec.via, tx.cluster.id)
    return replace(spec, name=None, project=None, user=None, zone=zone, via=via)


def _bidders(tx: Transaction, spec: JobSpec) -> list[Bidder]:
    if spec.zone is None:
        return []
    if spec.zone != ANY_ZONE:
        found = [_named_zone(tx, spec, spec.zone)]
    elif _why_local_only(spec) or len(spec.via) >= MAX_ZONE_HOPS:
        found = []
    else:
        live = select(Zone).where(Zone.online, Zone.cluster_id.not_in(spec.via))
        found = list(tx.session.scalars(live.order_by(Zone.name)))
    return [
        Bidder(Link.to(tx, zone).after(len(spec.via)), zone.weight_offset, zone.weight_scale)
        for zone in found
    ]


def _named_zone(tx: Transaction, spec: JobSpec, name: str) -> Zone:
    zone = zones.find(tx, name)
    if reason := _why_local_only(spec):
        raise Refused(f"the job cannot go to zone {name}: {reason}")
    if not zone.online:
        raise Refused(f"zone {name} is offline ({zone.last_error}); try later, or use another")
    return zone


def _why_local_only(spec: JobSpec) -> str | None:
    if spec.is_array or spec.retries or spec.dependencies:
        return "arrays, retries and dependencies work only within one cluster"
    if spec.data:
        return "datasets, inputs and caches work only within one cluster"
    if spec.quota is Quota.PRIVATE:
        return "a private quota is a part of this cluster, so use the shared one"
    if spec.command and spec.command.folder:
        return "its folder is in this cluster, so leave out --send"
    if spec.command and spec.command.needs_client:
        return "input reaches only this cluster's guests, so leave out --stdin and --pty"
    if spec.suspend_idle_s:
        return "only this cluster's guests can be woken by a session, so leave out --suspend-idle"
    return None


def _own_bid(tx: Transaction, caller: Caller, spec: JobSpec) -> Bid | VmqError:
    try:
        job, _ = submit.build_job(tx, caller, spec)
    except (NotFound, Refused) as error:
        return error
    quote = checks.quote(snapshots.build_snapshot(tx), queued.as_waiting(job, job.vms), tx.now)
    if isinstance(quote, Refusal):
        return admission.refused("the job is refused", quote)
    offer = Offer(
        cost=quote.cost,
        estimated_start=optional_time(quote.estimated_start),
        image=job.image,
        arch=job.arch,
        memory_mib=job.size.memory_mib,
        disk_mib=job.spec.disk_mib or 0,
    )
    return Bid(offer, offer.cost)


def _request_bid(spec: JobSpec, bidder: Bidder) -> Bid | VmqError:
    try:
        with bidder.link.client() as client:
            offer = client.zones.offer(spec)
    except VmqError as error:
        return error
    return Bid(offer, bidder.weight_offset + bidder.weight_scale * offer.cost, bidder.link)


def _start_of(offer: Offer) -> float:
    """Clocks differ, so every start that needs no waiting is as early as any other."""
    if offer.cost < 1:
        return 0.0
    return offer.estimated_start.timestamp() if offer.estimated_start else math.inf
