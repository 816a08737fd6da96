"""Each host's queue of saves during one pass. A host saves one VM after another."""

import math
from collections.abc import Iterable, Mapping

from vmq.scheduling.capacity.arrays import Rows
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.snapshot import Active


class SaveQueues:
    def __init__(self, builder: PlanBuilder) -> None:
        """Reservations must have been served, since their victims go first."""
        cluster = self._cluster = builder.cluster
        self._idle_at: dict[str, float] = {}
        self._needed_at: dict[str, float] = {}
        self._preempting: set[str] = set()
        suspended = {each.job for each in builder.suspends}
        for active in cluster.snapshot.active:
            if active.is_saving:
                at = cluster.end_of(active)
                for host in active.hosts:
                    self._idle_at[host] = max(self._idle_at.get(host, at), at)
            if active.resumes_as:
                self._preempting.update(active.hosts)
            if active.job.id in builder.planned_suspensions:
                at = builder.planned_suspensions[active.job.id]
                for host in active.hosts:
                    self._needed_at[host] = min(self._needed_at.get(host, at), at)
        if suspended:
            self.add(each for each in cluster.snapshot.active if each.job.id in suspended)

    def backlog_s(self, active: Active) -> float:
        """How long the job would wait for the saves that are under way on its hosts."""
        busy = self._idle_at.keys() & active.hosts
        return max(self._idle_at[host] for host in busy) - self._cluster.now if busy else 0

    def saved_at(self, victims: Iterable[Active]) -> float | None:
        """When all would be saved. None if that would delay a save for a reservation."""
        cluster, idle_at = self._cluster, self._with(victims)
        if any(at > self._needed_at.get(host, math.inf) for host, at in idle_at.items()):
            return None
        return max(idle_at.values(), default=cluster.now) + cluster.config.margin_s

    def add(self, victims: Iterable[Active]) -> None:
        idle_at = self._with(victims)
        self._idle_at.update(idle_at)
        self._preempting.update(idle_at)

    def is_preempting_on(self, rows: Rows) -> bool:
        return not self._preempting.isdisjoint(self._cluster.inventory.names_of(rows))

    def _with(self, victims: Iterable[Active]) -> Mapping[str, float]:
        """When each of the victims' hosts would be idle again."""
        inventory, now = self._cluster.inventory, self._cluster.now
        idle_at: dict[str, float] = {}
        for victim in victims:
            for row in inventory.rows(victim.hosts):
                host = inventory.hosts[row]
                begin = idle_at.get(host.name, self._idle_at.get(host.name, now))
                idle_at[host.name] = begin + victim.job.size.memory_mib / host.save_mib_s
        return idle_at
