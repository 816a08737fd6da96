"""The one scheduler: what to do now, given a picture of the cluster."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from vmq.scheduling.backfilling import Backfilling
from vmq.scheduling.cluster import Cluster
from vmq.scheduling.config import Config
from vmq.scheduling.decisions import Cause, Plan
from vmq.scheduling.draft import Draft
from vmq.scheduling.preemptive import Preemptive
from vmq.scheduling.promises import keep_promises
from vmq.scheduling.reasons import hopeless
from vmq.scheduling.snapshot import Snapshot, Waiting

_ESTIMATING_EFFORT = 300_000
"""An estimate takes time in proportion to the hosts and running jobs. This bounds the product."""


class Policy(Protocol):
    """`booked` are the jobs of the queue to which the last pass gave a booking."""

    def order(
        self, draft: Draft, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]: ...

    def serve(self, draft: Draft, queue: Iterator[Waiting], booked: Sequence[Waiting]) -> None: ...


def plan(snapshot: Snapshot, now: float, *, explain: bool = False) -> Plan:
    """With `explain`, the decisions are the same, and every waiting job gets its reason."""
    draft = Draft(Cluster(snapshot, now), explain=explain)
    promised = [waiting for waiting in snapshot.waiting if waiting.job.promised]
    if promised or snapshot.maintenance:
        keep_promises(draft, promised)
    queue = snapshot.waiting
    if promised:
        queue = [waiting for waiting in queue if not waiting.job.promised]
    if not queue:
        return draft.finish()

    policy = _policy(snapshot.config)
    booked = [waiting for waiting in queue if waiting.slot]
    order = policy.order(draft, queue, booked)
    if explain:
        whole = list(order)
        policy.serve(draft, iter(whole), booked)
        decided = draft.finish()
        _estimate(draft, _cover(draft, whole))
        return replace(decided, waits=list(draft.waits.values()))
    policy.serve(draft, order, booked)
    _cover(draft, [waiting for waiting in booked if waiting.job.id not in draft.waits])
    return draft.finish()


def _policy(config: Config) -> Policy:
    if config.policy == "fcfs":
        return Backfilling(bookings=0, overtaking=False)
    usual = math.inf if config.policy == "conservative" else 1
    bookings = usual if config.bookings is None else config.bookings
    return Preemptive(bookings) if config.policy == "preemptive" else Backfilling(bookings)


def _cover(draft: Draft, jobs: Sequence[Waiting]) -> list[Waiting]:
    """See that each of these that did not start has a reason, in this order. Return them."""
    started = {start.job for start in draft.starts} if jobs else set()
    left = [waiting for waiting in jobs if waiting.job.id not in started]
    for waiting in left:
        if wait := draft.waits.pop(waiting.job.id, None):
            draft.waits[wait.job] = wait
        else:
            demand = draft.cluster.demand(waiting)
            draft.wait(demand, draft.stands_aside(demand))
    return left


def _estimate(draft: Draft, queue: Sequence[Waiting]) -> None:
    """Book the jobs one after another, on a timeline that no decision depends on any more."""
    cluster = draft.cluster
    size = len(cluster.table.hosts) + len(cluster.snapshot.active) + len(draft.starts)
    after = cluster.now
    for waiting in queue[: max(5, _ESTIMATING_EFFORT // (size + 1000))]:
        wait = draft.waits[waiting.job.id]
        demand = cluster.demand(waiting)
        if wait.slot or hopeless(cluster, demand):
            continue
        if booking := cluster.earliest(demand, after, sparing=True):
            cluster.take(booking)
            draft.waits[wait.job] = replace(wait, estimated_start=cluster.slot_of(booking).start)
            if cluster.config.policy == "fcfs" and wait.reason.cause is not Cause.QUOTA:
                after = booking.begin
