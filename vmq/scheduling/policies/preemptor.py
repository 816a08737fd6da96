"""Decides which running jobs are worth suspending for queued ones, and suspends them."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from vmq.scheduling.capacity.arrays import CPUS, DISK
from vmq.scheduling.decisions import Cause, Reason, Suspend
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.fairshare import usages
from vmq.scheduling.policies.save_queues import SaveQueues
from vmq.scheduling.policies.scores import Scores
from vmq.scheduling.policies.victim_search import VictimSearch
from vmq.scheduling.reservations.victims import claim_disk, save_s
from vmq.scheduling.selection.cluster import Allocation
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Active, Job, Phase, Waiting

_REST_PER_COST = 4
"""A victim's likely time is at least this many times what its suspension costs all jobs."""
_MAX_FAILURES = 20
"""How often a pass searches the hosts for victims in vain before it stops trying."""

_CLEARING = Reason(Cause.PRIORITY, "jobs are being suspended to make room for it")


class _Candidate(NamedTuple):
    """A running job that is worth suspending once its turn is over."""

    active: Active
    score: float
    """A waiting job's score must be below this."""
    turn_ends_at: float


def _cpus(active: Active) -> int:
    return len(active.hosts) * active.job.size.cpus


class Preemptor:
    def __init__(self, builder: PlanBuilder, scores: Scores) -> None:
        self._builder, self._cluster, self._scores = builder, builder.cluster, scores
        cluster = builder.cluster
        self._gone = {*builder.planned_suspensions, *(each.job for each in builder.suspends)}
        self._saves = SaveQueues(builder)
        self._failures, self._leaving_cpus, self._cleared_at = 0, 0, cluster.now
        cpus = max(float(cluster.inventory.capacity[CPUS].sum()), 1)
        self._waiting_per_cpu = min(len(cluster.snapshot.waiting) / cpus, 1)
        self._candidates: list[_Candidate] = []
        for active in cluster.snapshot.active:
            if active.phase is Phase.LEAVING:
                self._leaving_cpus += _cpus(active)
                self._cleared_at = max(self._cleared_at, cluster.end_of(active))
            elif candidate := self._as_candidate(active):
                self._candidates.append(candidate)
                builder.wake_at(candidate.turn_ends_at)
        self._candidates.sort(key=lambda each: (-each.score, each.active.job.id))
        ready = [each for each in self._candidates if each.turn_ends_at <= cluster.now]
        self._negated_scores = [-each.score for each in ready]
        self._victims = [each.active for each in ready]
        self._count_cpus()

    def _as_candidate(self, active: Active) -> _Candidate | None:
        cluster, scores, job = self._cluster, self._scores, active.job
        if active.phase is not Phase.RUNNING or not job.yields or job.id in self._gone:
            return None
        # The clock may have been set back since the job started, or the job may have overrun.
        ran_s = active.ran_s + max(cluster.now - active.since, 0)
        left_s = max(active.ends_at - cluster.now, 0)
        overhead_s = scores.overhead_s(active)
        lost_s = self._saves.backlog_s(active) + overhead_s
        likely_s = scores.likely_s(ran_s, left_s)
        if left_s <= lost_s or likely_s < _REST_PER_COST * self._cost_s(active, lost_s):
            return None
        score = scores.of_victim(active, likely_s, ran_s)
        return _Candidate(active, score, active.since + scores.turn_s(overhead_s))

    def _cost_s(self, victim: Active, lost_s: float) -> float:
        """The waiting that a suspension adds, to the victim and to its room's part of the queue."""
        if not (excess_s := self._scores.excess_s(lost_s)):
            return 0
        width = self._scores.width(victim.job, len(victim.hosts))
        return excess_s * (1 + width * self._waiting_per_cpu)

    def _pays(self, demand: Demand, victims: Sequence[Active], gone_at: float) -> bool:
        """Whether the job would otherwise wait longer than the victims' suspensions cost."""
        cluster, cost_s = self._cluster, 0.0
        for victim in victims:
            queued_s = gone_at - cluster.now - save_s(cluster, victim)
            cost_s += self._cost_s(victim, queued_s + self._scores.overhead_s(victim))
        if not cost_s:
            return True
        otherwise = cluster.earliest(demand, cluster.now)
        return otherwise is None or otherwise.begin - cluster.now >= cost_s

    def _count_cpus(self) -> None:
        """Running sums, which rule out most searches without a look at single hosts."""
        cpus = (0 if each.job.id in self._gone else _cpus(each) for each in self._victims)
        self._cpus_of_first = list(accumulate(cpus, initial=0))

    def _count_higher(self, waiting: Waiting) -> int:
        return bisect_left(self._negated_scores, -self._scores.of_waiting(waiting))

    def can_free_enough_cpus(self, demand: Demand) -> bool:
        short = demand.need.count * demand.job.size.cpus - self._cluster.idle_cpus
        short -= self._leaving_cpus
        if short > self._cpus_of_first[-1]:
            return False
        return short <= self._cpus_of_first[self._count_higher(demand.waiting)]

    def make_room(self, demand: Demand, *, at_any_cost: bool) -> bool:
        """Give the job a slot in room that is being cleared, with more victims if it needs them."""
        builder, job = self._builder, demand.job
        if self._failures >= _MAX_FAILURES or not self.can_free_enough_cpus(demand):
            return False
        higher = self._count_higher(demand.waiting)
        if not higher and self._cleared_at == self._cluster.now:
            return False
        allowed = np.zeros(len(self._victims), np.bool_)
        allowed[:higher] = [self.outranks(job, each.job) for each in self._victims[:higher]]
        found = self._search.make_room(
            demand, allowed, lambda victims, at: at_any_cost or self._pays(demand, victims, at)
        )
        if found is None:
            self._failures += 1
            return False
        allocation, victims = found
        builder.suspends += [Suspend(victim.job.id, job.id) for victim in victims]
        is_for_it = victims or self._saves.is_preempting_on(allocation.rows)
        builder.wait(demand, _CLEARING if is_for_it else None, allocation)
        self._leaving_cpus += sum(map(_cpus, victims)) - demand.need.count * job.size.cpus
        self._cleared_at = max(self._cleared_at, allocation.begin)
        self._gone.update(victim.job.id for victim in victims)
        self._count_cpus()
        return True

    def earliest(self, demand: Demand) -> Allocation | None:
        """The first room for the job, if it suspends those that it may when their turns end."""
        cluster, score = self._cluster, self._scores.of_waiting(demand.waiting)
        trial, spare_mib = cluster.trial(), cluster.timeline.free[DISK].copy()
        for each in takewhile(lambda each: each.score > score, self._candidates):
            active = each.active
            may_go = active.job.id not in self._gone and self.outranks(demand.job, active.job)
            if may_go and claim_disk(cluster, active, spare_mib):
                begin = max(each.turn_ends_at, cluster.now) + cluster.config.margin_s
                trial.vacate(active, begin + save_s(cluster, active))
        return trial.earliest(demand, cluster.now, prefer_busy=True)

    @cached_property
    def _search(self) -> VictimSearch:
        return VictimSearch(self._cluster, self._victims, self._saves, self._cleared_at)

    def outranks(self, job: Job, victim: Job) -> bool:
        """At equal priority, the job's owner must have used no more share than the victim's."""
        if job.priority != victim.priority:
            return job.priority > victim.priority
        if job.project != victim.project:
            return self._factor(job.project, None) >= self._factor(victim.project, None)
        if job.user != victim.user:
            return self._factor(job.project, job.user) >= self._factor(job.project, victim.user)
        return True

    def _factor(self, project: str, user: str | None) -> float:
        return self._factors.get((project, user), 1.0)

    @cached_property
    def _factors(self) -> dict[tuple[str, str | None], float]:
        cluster = self._cluster
        return {(s.project, s.user): s.factor for s in usages(cluster.snapshot, cluster.now)}
