"""How the `preemptive` policy rates jobs, and what it costs to suspend one.

A job's *score* is the time that it will probably still take, times a power of its width, shrinking
fast as it is kept waiting. Its *overhead* is the time that it loses to one suspension, and its
*turn* is how long it is safe from other queued jobs once it has started or resumed.
"""

import math
from collections import Counter

from vmq.model.units import WEEK_S
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Active, Job, Waiting

_NEW_JOB_QUANTA = 0.1
"""How long a job that has never run is assumed to run. Many end within minutes."""
_LONG_TURN_PART = 0.5
"""If its first turn outlasts a quantum, it is assumed to use this part of the rest too."""
_TURN_PER_EXCESS = 6
_HALFWAY_QUANTA = 12
"""If suspending a whole host has this excess, the constants below are at their midpoints."""

# Each is given for free saving, and for saving that takes for ever. The more it costs, the less
# often jobs should displace one another, and the more it matters that narrow ones go first.
_WIDTH_POWER = (0.4, 0.65)
_AGING_QUANTA = (33, 74)
"""After waiting this many quanta, a job has an eighth of its score."""
_MIN_SCORE_RATIO = (2, 3.25)
"""How many times the waiting job's score a victim must have, if it has never been suspended."""

_OVERDUE_QUANTA = 288
"""From halfway on. Below that it grows without bound, since cheap suspensions make room anyway."""


class Scores:
    """Valid for one pass."""

    def __init__(self, cluster: Cluster) -> None:
        config, inventory = cluster.config, cluster.inventory
        self._now, self._quantum_s, self._inventory = cluster.now, config.quantum_s, inventory
        self._margin_s, self._lead_s = config.margin_s, config.lead_s
        self._hosts = max(len(inventory.hosts), 1)
        # What a guest has written moves too, but only the size of its whole disk is known here.
        moving_s_per_mib = 1 / config.network_mib_s if self._hosts > 1 else 0
        self._s_per_mib = inventory.suspension_s_per_mib + moving_s_per_mib
        excess_s = self.excess_s(self._overhead_s(inventory.mib_per_host))
        cost = excess_s and excess_s / (excess_s + _HALFWAY_QUANTA * self._quantum_s)
        self._width_power, self._aging_quanta, self._min_ratio = (
            low + cost * (high - low)
            for low, high in (_WIDTH_POWER, _AGING_QUANTA, _MIN_SCORE_RATIO)
        )
        self._overdue_quanta = _OVERDUE_QUANTA / min(2 * cost, 1) if cost else math.inf

    def of_waiting(self, waiting: Waiting) -> float:
        """The more a new job will cost to suspend, the more its time limit counts."""
        left_s = waiting.time_s
        if waiting.ran_s:
            time_s = self.likely_s(waiting.ran_s, left_s)
        else:
            first_turn_s = min(left_s, self.turn_s(self.likely_overhead_s(waiting)))
            time_s = _NEW_JOB_QUANTA * self._quantum_s
            time_s += _LONG_TURN_PART * self.excess_s(first_turn_s)
        return self._score(waiting.job, waiting.count, min(time_s, left_s), waiting.ran_s)

    def of_victim(self, active: Active, likely_s: float, ran_s: float) -> float:
        """What a waiting job's score must be below. Each suspension makes the next one harder."""
        score = self._score(active.job, len(active.hosts), likely_s, ran_s)
        return score / (self._min_ratio * (1 + active.suspensions) ** 2)

    def _score(self, job: Job, count: int, time_s: float, ran_s: float) -> float:
        age = max(self._now - job.submitted_at - ran_s, 0) / (self._aging_quanta * self._quantum_s)
        return time_s * math.pow(self.width(job, count), self._width_power) / (1 + age) ** 3

    def waited_quanta(self, waiting: Waiting) -> float:
        return (self._now - waiting.job.submitted_at - waiting.ran_s) / self._quantum_s

    def is_overdue(self, waiting: Waiting) -> bool:
        return self.waited_quanta(waiting) > self._overdue_quanta

    def width(self, job: Job, count: int) -> float:
        """In vCPUs, or in the vCPUs that go with the job's memory if those are more."""
        return count * max(job.size.cpus, job.size.memory_mib / self._inventory.mib_per_cpu)

    def likely_s(self, ran_s: float, left_s: float) -> float:
        """A job that has run long will probably run longer, but not past its limit."""
        return min(left_s, math.sqrt((ran_s + self._quantum_s) * min(left_s, WEEK_S)))

    def excess_s(self, span_s: float) -> float:
        """The part beyond a quantum. A suspension that has none is cheap."""
        return span_s - self._quantum_s if span_s > self._quantum_s else 0

    def turn_s(self, overhead_s: float) -> float:
        return self._quantum_s + _TURN_PER_EXCESS * self.excess_s(overhead_s)

    def overhead_s(self, active: Active) -> float:
        hosts = active.hosts
        most = 1 if len(set(hosts)) == len(hosts) else max(Counter(hosts).values())
        return self._overhead_s(most * active.job.size.memory_mib)

    def likely_overhead_s(self, waiting: Waiting) -> float:
        return self._overhead_s(self._likely_mib_per_host(waiting))

    def likely_save_s(self, waiting: Waiting) -> float:
        rate = self._inventory.slowest_save_mib_s
        return self._margin_s + self._likely_mib_per_host(waiting) / rate

    def _likely_mib_per_host(self, waiting: Waiting) -> int:
        """If the job's VMs are spread evenly."""
        return math.ceil(waiting.count / self._hosts) * waiting.job.size.memory_mib

    def _overhead_s(self, mib_per_host: float) -> float:
        """Saving, moving and restoring. The VMs of a host take turns at its disk and its link."""
        return self._margin_s + self._lead_s + mib_per_host * self._s_per_mib
