"""One scheduling pass: serve the reservations, then serve the queue by the policy."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from vmq.scheduling.config import Config
from vmq.scheduling.decisions import Plan, Reason, Wait
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.backfilling import Backfilling
from vmq.scheduling.policies.preemptive import Preemptive
from vmq.scheduling.reservations.seats import with_seats_moved
from vmq.scheduling.reservations.serving import serve_reservations
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.kinds import kinds_of
from vmq.scheduling.snapshot import Snapshot, Waiting, indexed


class Policy(Protocol):
    """In both methods, `booked` are the queued jobs to which the last pass gave a slot."""

    def order(
        self, builder: PlanBuilder, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """The order in which to consider the jobs. A pass may not read it to the end."""

    def serve(
        self, builder: PlanBuilder, queue: Iterator[Waiting], booked: Sequence[Waiting]
    ) -> None:
        """Start jobs, give them slots or leave them waiting, in the order of `queue`."""


def plan(snapshot: Snapshot, now: float, *, explain: bool = False) -> Plan:
    """With `explain`, the decisions are the same, and every waiting job gets its reason."""
    snapshot, reseated = with_seats_moved(snapshot, now)
    builder = PlanBuilder(Cluster(snapshot, now), explain=explain)
    builder.reseated = reseated
    queue = indexed(snapshot.waiting)
    reservations = queue.where("job.promised")
    if reservations or snapshot.maintenance or builder.cluster.active_members:
        serve_reservations(builder, reservations)
    if reservations:
        queue = queue.where("job.promised", False)
    if not queue:
        return builder.build()

    policy = _policy(snapshot.config)
    booked = list(builder.without_site_errors(queue.where("slot")))
    order = policy.order(builder, queue, booked)
    if explain:
        ordered = list(order)
        policy.serve(builder, iter(ordered), booked)
        _record_reasons(builder, ordered, kinds_of(builder.cluster, queue))
    else:
        policy.serve(builder, order, booked)
        _record_reasons(builder, [each for each in booked if each.job.id not in builder.waits], {})
    return builder.build()


def _policy(config: Config) -> Policy:
    if config.policy == "fcfs":
        return Backfilling(max_slots=0, overtaking=False)
    default = math.inf if config.policy == "conservative" else 1
    max_slots = default if config.bookings is None else config.bookings
    return Preemptive(max_slots) if config.policy == "preemptive" else Backfilling(max_slots)


def _record_reasons(
    builder: PlanBuilder, jobs: Sequence[Waiting], kinds: Mapping[int, int]
) -> None:
    """Record a reason for each of `jobs` that did not start, in order, and once for each kind."""
    started = {start.job for start in builder.starts} if jobs else set()
    waits, reasons = builder.waits, dict[int | None, Reason]()
    for waiting in jobs:
        if (job := waiting.job.id) in waits:
            waits[job] = waits.pop(job)
        elif job in started:
            continue
        elif (kind := kinds.get(job)) in reasons:
            waits[job] = Wait(job, reasons[kind])
        else:
            demand = builder.cluster.demand(waiting)
            builder.wait(demand, builder.nonblocking_reason(demand))
            if kind is not None:
                reasons[kind] = waits[job].reason
