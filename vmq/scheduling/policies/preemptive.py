"""The policy that suspends running jobs for those that will probably end much sooner.

Every job, waiting or running, has a *score*: the time that it will probably still take, times a
power of its width, shrinking fast as it is kept waiting. The queue is served lowest score first,
and a waiting job preempts running jobs whose scores are several times its own. Time limits are poor
estimates, so a job that has never run is assumed to be short: many end within minutes.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from vmq.model.units import DAY_S
from vmq.scheduling.capacity.arrays import Mask
from vmq.scheduling.decisions import Cause, Reason, Suspend
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.policies.fairshare import usages
from vmq.scheduling.policies.priority import ranked
from vmq.scheduling.policies.victim_search import VictimSearch
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.snapshot import Active, Job, Phase, Waiting

_NEW_JOB_QUANTA = 0.1
"""How long a job that has never run is assumed to run, in quanta."""
_WIDTH_POWER = 0.4
_AGING_QUANTA = 33
"""After waiting this many quanta, a job has an eighth of its score."""
_MIN_SCORE_RATIO = 2.0
"""How many times the waiting job's score a victim must have, if it has never been suspended."""
_RUN_PER_OVERHEAD = 5
"""A job runs at least this many times as long as its suspension would cost."""
_MAX_FAILURES = 20
"""How often a pass searches the hosts for victims in vain before it stops trying."""

_CLEARING = Reason(Cause.PRIORITY, "jobs are being suspended to make room for it")


def _score(cluster: Cluster, job: Job, count: int, ran_s: float, left_s: float) -> float:
    quantum_s = cluster.config.quantum_s
    # A job that has run long will probably run longer, but not past its limit.
    likely_s = math.sqrt((ran_s + quantum_s) * min(left_s, 7 * DAY_S))
    likely_s = min(left_s, likely_s if ran_s else _NEW_JOB_QUANTA * quantum_s)
    width = count * max(job.size.cpus, job.size.memory_mib / cluster.inventory.mib_per_cpu)
    waited_s = max(cluster.now - job.submitted_at - ran_s, 0)
    return (
        likely_s * math.pow(width, _WIDTH_POWER) / (1 + waited_s / (_AGING_QUANTA * quantum_s)) ** 3
    )


def _score_of(cluster: Cluster, waiting: Waiting) -> float:
    return _score(cluster, waiting.job, waiting.count, waiting.ran_s, waiting.time_s)


def _cpus(active: Active) -> int:
    return len(active.hosts) * active.job.size.cpus


@dataclass(frozen=True)
class Preemptive:
    max_slots: float
    """How many jobs that have waited long hold a slot, since preemption may never make room."""

    def order(
        self, builder: PlanBuilder, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """A job for which room is being made goes first, so that no other takes it."""
        cluster = builder.cluster
        rest = [waiting for waiting in queue if not waiting.slot]
        by_score = ranked(builder, rest, lambda w: _score_of(cluster, w))
        return chain(sorted(booked, key=lambda w: w.slot.start if w.slot else 0), by_score)

    def serve(
        self, builder: PlanBuilder, queue: Iterator[Waiting], booked: Sequence[Waiting]
    ) -> None:
        cluster, config = builder.cluster, builder.cluster.config
        preemptor: _Preemptor | None = None
        depth, slots_left = config.depth, self.max_slots
        for demand in builder.start_what_fits(queue):
            preemptor = preemptor or _Preemptor(builder)
            if preemptor.make_room(demand):
                continue
            waited_s = cluster.now - demand.job.submitted_at - demand.waiting.ran_s
            has_waited_long = waited_s > _AGING_QUANTA * config.quantum_s
            allocation = None
            if slots_left > 0 and preemptor.has_fixed_obstacle and has_waited_long:
                allocation = cluster.earliest(demand, cluster.now, prefer_busy=True)
                slots_left -= allocation is not None
            builder.wait(demand, allocation=allocation)
            depth -= 1
            if depth == 0:
                break


class _Preemptor:
    """The running jobs as possible victims, the highest score first."""

    def __init__(self, builder: PlanBuilder) -> None:
        self._builder, cluster = builder, builder.cluster
        self.has_fixed_obstacle = False
        """Whether anything is in the way that even a much lower score could not preempt."""
        self._failures, self._leaving_cpus, self._cleared_at = 0, 0, cluster.now
        already_victims = {*builder.planned_suspensions, *(each.job for each in builder.suspends)}
        scored = []
        for active in cluster.snapshot.active:
            if active.phase is Phase.LEAVING:
                self._leaving_cpus += _cpus(active)
                self._cleared_at = max(self._cleared_at, cluster.end_of(active))
            elif not active.job.yields or active.job.id in already_victims:
                self.has_fixed_obstacle = True
            elif active.phase is Phase.RUNNING and self._worth_suspending(active):
                scored.append((-self._victim_score(active), active.job.id, active))
        scored.sort()
        self._negated_scores = [entry[0] for entry in scored]
        self._victims = [entry[2] for entry in scored]
        self._gone: set[int] = set()
        self._count_cpus()

    def _count_cpus(self) -> None:
        """Running sums, which rule out most searches without a look at single hosts."""
        cpus = (0 if each.job.id in self._gone else _cpus(each) for each in self._victims)
        self._cpus_of_first = list(accumulate(cpus, initial=0))

    def _worth_suspending(self, active: Active) -> bool:
        cluster = self._builder.cluster
        config, inventory = cluster.config, cluster.inventory
        s_per_mib = inventory.suspension_s_per_mib + 1 / config.network_mib_s
        overhead_s = config.margin_s + config.lead_s + active.job.size.memory_mib * s_per_mib
        preemptible_at = active.since + max(config.quantum_s, _RUN_PER_OVERHEAD * overhead_s)
        self._builder.wake_at(preemptible_at)
        return preemptible_at <= cluster.now < active.ends_at - overhead_s

    def _victim_score(self, active: Active) -> float:
        """Each suspension makes the next one harder to justify."""
        cluster = self._builder.cluster
        ran_s, left_s = active.ran_s + cluster.now - active.since, active.ends_at - cluster.now
        score = _score(cluster, active.job, len(active.hosts), ran_s, left_s)
        return score / _MIN_SCORE_RATIO / (1 + active.suspensions) ** 2

    def make_room(self, demand: Demand) -> bool:
        builder, cluster = self._builder, self._builder.cluster
        higher = bisect_left(self._negated_scores, -_score_of(cluster, demand.waiting))
        cpus = demand.need.count * demand.job.size.cpus
        gain = self._leaving_cpus + self._cpus_of_first[higher]
        if cpus > cluster.idle_cpus + gain or self._failures >= _MAX_FAILURES:
            return False
        if not higher and self._cleared_at == cluster.now:
            return False
        found = self._search.make_room(demand, self._allowed(demand.job, higher))
        if found is None:
            self._failures += 1
            self.has_fixed_obstacle |= not self._leaving_cpus and not builder.suspends
            return False
        allocation, victims = found
        builder.suspends += [Suspend(victim.job.id, demand.job.id) for victim in victims]
        builder.wait(demand, _CLEARING, allocation)
        self._leaving_cpus += sum(map(_cpus, victims)) - cpus
        self._cleared_at = max(self._cleared_at, allocation.begin)
        self._gone.update(victim.job.id for victim in victims)
        self._count_cpus()
        return True

    @cached_property
    def _search(self) -> VictimSearch:
        return VictimSearch(self._builder.cluster, self._victims, self._cleared_at)

    def _allowed(self, job: Job, higher: int) -> Mask:
        allowed = np.zeros(len(self._victims), np.bool_)
        allowed[:higher] = [self._outranks(job, each.job) for each in self._victims[:higher]]
        return allowed

    def _outranks(self, job: Job, victim: Job) -> bool:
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
        cluster = self._builder.cluster
        return {(s.project, s.user): s.factor for s in usages(cluster.snapshot, cluster.now)}
