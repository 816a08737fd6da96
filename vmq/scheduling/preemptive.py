"""The policy that suspends running jobs for those that will probably end much sooner.

Every job, waiting or running, has a *burden*: the time that it will probably still take, times a
power of its width, shrinking fast as it is kept waiting. The queue is served lightest first, and
a waiting job displaces running ones that are several times as heavy. Time limits are poor
guesses, so a job that has never run is taken to be short: many end within minutes.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from vmq.model.units import DAY_S
from vmq.scheduling.arrays import Mask
from vmq.scheduling.cluster import Cluster
from vmq.scheduling.decisions import Cause, Reason, Suspend
from vmq.scheduling.demand import Demand
from vmq.scheduling.displacing import Displacer
from vmq.scheduling.draft import Draft
from vmq.scheduling.policies.fairshare import usages
from vmq.scheduling.priority import ranked
from vmq.scheduling.snapshot import Active, Job, Phase, Waiting

_FIRST_GUESS = 0.1
"""How long a job that has never run is taken to be, in quanta."""
_WIDTH_POWER = 0.4
_PATIENCE = 33
"""After waiting this many quanta, a job has an eighth of its burden."""
_ADVANTAGE = 2.0
"""How many times as heavy a victim must be, if it has never been suspended."""
_RUN_PER_OVERHEAD = 5
"""A job runs at least this many times as long as its suspension would cost."""
_MAX_FAILURES = 20
"""How often a pass searches the hosts for victims in vain before it stops trying."""

_CLEARING = Reason(Cause.PRIORITY, "jobs are being suspended to make room for it")


def _burden(cluster: Cluster, job: Job, count: int, ran_s: float, left_s: float) -> float:
    quantum_s = cluster.config.quantum_s
    # A job that has run long will probably run longer, but not past its limit.
    likely_s = math.sqrt((ran_s + quantum_s) * min(left_s, 7 * DAY_S))
    likely_s = min(left_s, likely_s if ran_s else _FIRST_GUESS * quantum_s)
    width = count * max(job.size.cpus, job.size.memory_mib / cluster.table.mib_per_cpu)
    waited_s = max(cluster.now - job.submitted_at - ran_s, 0)
    return likely_s * math.pow(width, _WIDTH_POWER) / (1 + waited_s / (_PATIENCE * quantum_s)) ** 3


def _burden_of(cluster: Cluster, waiting: Waiting) -> float:
    return _burden(cluster, waiting.job, waiting.count, waiting.ran_s, waiting.time_s)


def _cpus(active: Active) -> int:
    return len(active.hosts) * active.job.size.cpus


@dataclass(frozen=True)
class Preemptive:
    bookings: float
    """For jobs that have waited long, where suspension alone may never make room."""

    def order(
        self, draft: Draft, queue: Sequence[Waiting], booked: Sequence[Waiting]
    ) -> Iterator[Waiting]:
        """A job for which room is being made goes first, so that no other takes it."""
        cluster = draft.cluster
        rest = [waiting for waiting in queue if not waiting.slot]
        by_burden = ranked(cluster.snapshot, rest, cluster.now, lambda w: _burden_of(cluster, w))
        return chain(sorted(booked, key=lambda w: w.slot.start if w.slot else 0), by_burden)

    def serve(self, draft: Draft, queue: Iterator[Waiting], booked: Sequence[Waiting]) -> None:
        cluster, config = draft.cluster, draft.cluster.config
        running: _Running | None = None
        depth, bookings = config.depth, self.bookings
        for demand in draft.unstarted(queue):
            running = running or _Running(draft)
            if running.make_room(demand):
                continue
            waited_s = cluster.now - demand.job.submitted_at - demand.waiting.ran_s
            booking = None
            if bookings > 0 and running.obstinate and waited_s > _PATIENCE * config.quantum_s:
                booking = cluster.earliest(demand, cluster.now, sparing=True)
                bookings -= booking is not None
            draft.wait(demand, booking=booking)
            depth -= 1
            if depth == 0:
                break


class _Running:
    """The running jobs as possible victims, the heaviest first."""

    def __init__(self, draft: Draft) -> None:
        self._draft, cluster = draft, draft.cluster
        self.obstinate = False
        """Whether anything is in the way that waiting longer would not remove."""
        self._failures, self._coming_cpus, self._cleared_at = 0, 0, cluster.now
        spoken_for = {*draft.planned_suspensions, *(each.job for each in draft.suspends)}
        weighed = []
        for active in cluster.snapshot.active:
            if active.phase is Phase.LEAVING:
                self._coming_cpus += _cpus(active)
                self._cleared_at = max(self._cleared_at, cluster.end_of(active))
            elif not active.job.yields or active.job.id in spoken_for:
                self.obstinate = True
            elif active.phase is Phase.RUNNING and self._worth_suspending(active):
                weighed.append((-self._weight(active), active.job.id, active))
        weighed.sort()
        self._minus_weights = [entry[0] for entry in weighed]
        self._victims = [entry[2] for entry in weighed]
        self._gone: set[int] = set()
        self._count_cpus()

    def _count_cpus(self) -> None:
        """Running sums, which rule out most searches without a look at single hosts."""
        cpus = (0 if each.job.id in self._gone else _cpus(each) for each in self._victims)
        self._cpus_of_first = list(accumulate(cpus, initial=0))

    def _worth_suspending(self, active: Active) -> bool:
        cluster = self._draft.cluster
        config, table = cluster.config, cluster.table
        s_per_mib = table.suspension_s_per_mib + 1 / config.network_mib_s
        overhead_s = config.margin_s + config.lead_s + active.job.size.memory_mib * s_per_mib
        ripe_at = active.since + max(config.quantum_s, _RUN_PER_OVERHEAD * overhead_s)
        self._draft.wake_at(ripe_at)
        return ripe_at <= cluster.now < active.ends_at - overhead_s

    def _weight(self, active: Active) -> float:
        """Each suspension makes the next one harder to justify."""
        cluster = self._draft.cluster
        ran_s, left_s = active.ran_s + cluster.now - active.since, active.ends_at - cluster.now
        burden = _burden(cluster, active.job, len(active.hosts), ran_s, left_s)
        return burden / _ADVANTAGE / (1 + active.suspensions) ** 2

    def make_room(self, demand: Demand) -> bool:
        draft, cluster = self._draft, self._draft.cluster
        heavier = bisect_left(self._minus_weights, -_burden_of(cluster, demand.waiting))
        cpus = demand.need.count * demand.job.size.cpus
        gain = self._coming_cpus + self._cpus_of_first[heavier]
        if cpus > cluster.idle_cpus + gain or self._failures >= _MAX_FAILURES:
            return False
        if not heavier and self._cleared_at == cluster.now:
            return False
        found = self._displacer.displace(demand, self._allowed(demand.job, heavier))
        if found is None:
            self._failures += 1
            self.obstinate |= not self._coming_cpus and not draft.suspends
            return False
        booking, victims = found
        draft.suspends += [Suspend(victim.job.id, demand.job.id) for victim in victims]
        draft.wait(demand, _CLEARING, booking)
        self._coming_cpus += sum(map(_cpus, victims)) - cpus
        self._cleared_at = max(self._cleared_at, booking.begin)
        self._gone.update(victim.job.id for victim in victims)
        self._count_cpus()
        return True

    @cached_property
    def _displacer(self) -> Displacer:
        return Displacer(self._draft.cluster, self._victims, self._cleared_at)

    def _allowed(self, job: Job, heavier: int) -> Mask:
        allowed = np.zeros(len(self._victims), np.bool_)
        allowed[:heavier] = [self._outranks(job, each.job) for each in self._victims[:heavier]]
        return allowed

    def _outranks(self, job: Job, victim: Job) -> bool:
        """Nobody is suspended for an owner who has had more of their share."""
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
        cluster = self._draft.cluster
        return {(s.project, s.user): s.factor for s in usages(cluster.snapshot, cluster.now)}
