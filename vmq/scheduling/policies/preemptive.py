"""The policy that suspends running jobs for those that will probably end much sooner.

The queue is served lowest score first, and a waiting job preempts running jobs whose scores are
several times its own, if that is worth what it costs. A job that has waited long gets a slot.

It is backfilling in which a job is taken to hold its room only for its turn, after which it can be
suspended. Where saving is cheap, turns are short and slots hardly matter. Where it is costly, turns
outlast time limits, and what remains is backfilling in the order of the scores.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.preemptor import Preemptor
from vmq.scheduling.policies.priority import ranked
from vmq.scheduling.policies.scores import Scores
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Phase, Waiting

_SLOT_QUANTA = 33
"""A job that has waited this long may get a slot."""
_WHOLE_GAP_QUANTA = 72
"""Until it has waited this long, jobs that are costly to suspend may fill the whole gap before."""
_ROUNDING_S = 0.001


@dataclass(frozen=True)
class Preemptive:
    max_slots: float
    """How many jobs that have waited long hold a slot, since preemption may never make room."""

    def order(
        self, builder: PlanBuilder, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """Jobs go first if their room is being cleared, or if their slots are firm."""
        cluster, scores = builder.cluster, Scores(builder.cluster)
        kept = _being_cleared_for(cluster, booked) + _with_firm_slots(cluster, scores, booked)
        first = {waiting.job.id: waiting for waiting in kept}
        rest = [waiting for waiting in queue if waiting.job.id not in first]
        return _ahead_of(first.values(), ranked(builder, rest, scores.of_waiting))

    def serve(
        self, builder: PlanBuilder, queue: Iterator[Waiting], booked: Sequence[Waiting]
    ) -> None:
        serving, depth = _Pass(builder, booked, self.max_slots), builder.cluster.config.depth
        for demand in builder.without_own_obstacles(queue):
            depth -= serving.leaves_waiting(demand)
            if depth == 0:
                break
        serving.hold_slots(True)


def _ahead_of(booked: Iterable[Waiting], others: Iterator[Waiting]) -> Iterator[Waiting]:
    """The booked jobs by their slots, and then the others. An admin's priority outranks a slot."""
    first = sorted(booked, key=lambda w: (-w.job.priority, w.slot.start if w.slot else math.inf))
    return iter(heapq.merge(first, others, key=lambda waiting: -waiting.job.priority))


def _being_cleared_for(cluster: Cluster, booked: Sequence[Waiting]) -> list[Waiting]:
    """The jobs whose slots begin when the jobs that are leaving have gone."""
    config, active = cluster.config, cluster.snapshot.active
    leaving = (cluster.end_of(each) for each in active if each.phase is Phase.LEAVING)
    cleared_at = max(leaving, default=cluster.now) + config.margin_s + config.lead_s + _ROUNDING_S
    return [each for each in booked if each.slot and each.slot.start <= cleared_at]


def _with_firm_slots(cluster: Cluster, scores: Scores, booked: Sequence[Waiting]) -> list[Waiting]:
    """The jobs that are overdue, or have waited long behind jobs that can never be suspended."""
    aged = [each for each in booked if scores.waited_quanta(each) > _SLOT_QUANTA]
    if not aged:
        return []
    fixed = {host for each in cluster.snapshot.active if not each.job.yields for host in each.hosts}
    return [
        each
        for each in aged
        if scores.is_overdue(each) or (each.slot and not fixed.isdisjoint(each.slot.hosts))
    ]


class _Pass:
    def __init__(self, builder: PlanBuilder, booked: Sequence[Waiting], max_slots: float) -> None:
        self._builder, self._booked, self._max_slots = builder, booked, max_slots
        self._cluster, self._scores = builder.cluster, Scores(builder.cluster)
        self._slots: list[Allocation] = []
        """Of the jobs that have waited longest."""
        self._are_slots_held = True

    def leaves_waiting(self, demand: Demand) -> bool:
        """Start the job or make room for it. If neither can be done, it waits."""
        builder = self._builder
        is_due = demand.job.id in self._longest_waiting
        is_wider = demand.need.count * demand.job.size.cpus > self._cluster.idle_cpus
        if is_wider and not is_due and not self._preemptor.can_free_enough_cpus(demand):
            builder.wait(demand)
            return True
        self.hold_slots(not all(self._can_be_gone(demand.waiting, slot) for slot in self._slots))
        demand = builder.prefer_homes(demand)
        if builder.try_start(demand) or self._preemptor.make_room(
            self._cluster.beside_seats(demand), at_any_cost=is_due
        ):
            return False
        self.hold_slots(self._are_slots_held or is_due)
        allocation = self._preemptor.earliest(demand) if is_due else None
        builder.wait(demand, allocation=allocation)
        if allocation:
            self._slots.append(allocation)
        return True

    def hold_slots(self, are_held: bool) -> None:
        """Put the slots on the timeline, or take them off for a job that may ignore them."""
        if are_held != self._are_slots_held:
            self._are_slots_held = are_held
            for slot in self._slots:
                (self._cluster.take if are_held else self._cluster.release)(slot)

    def _can_be_gone(self, waiting: Waiting, slot: Allocation) -> bool:
        """Whether the job can have its turn and be saved before the slot begins."""
        scores, holder = self._scores, slot.demand.waiting
        if not (waiting.job.yields and self._preemptor.outranks(holder.job, waiting.job)):
            return False
        overhead_s, gap_s = scores.likely_overhead_s(waiting), slot.begin - self._cluster.now
        if scores.excess_s(overhead_s):
            # Its suspension may turn out not to pay, and then it delays the holder.
            if scores.is_overdue(holder):
                return False
            gap_s /= max(scores.waited_quanta(holder) / _WHOLE_GAP_QUANTA, 1)
        return scores.turn_s(overhead_s) + scores.likely_save_s(waiting) <= gap_s

    @cached_property
    def _preemptor(self) -> Preemptor:
        return Preemptor(self._builder, self._scores)

    @cached_property
    def _longest_waiting(self) -> set[int]:
        """The jobs that get a slot. Priority and fair share choose among their owners."""
        builder, cluster, waited = self._builder, self._cluster, self._scores.waited_quanta
        queue = cluster.snapshot.waiting
        aged = [each for each in queue if waited(each) > _SLOT_QUANTA and not each.job.promised]
        ids: set[int] = set()
        if not aged:
            return ids
        firm = _with_firm_slots(cluster, self._scores, self._booked)
        for waiting in _ahead_of(firm, ranked(builder, aged, lambda each: -waited(each))):
            if len(ids) >= self._max_slots:
                break
            if not builder.nonblocking_reason(cluster.demand(waiting)):
                ids.add(waiting.job.id)
        return ids
