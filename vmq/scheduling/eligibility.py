"""Which waiting jobs an outside scheduler may start, and on which hosts."""

import math
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.capacity.arrays import Need, Rows
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.reasons import unschedulable
from vmq.scheduling.snapshot import Snapshot, Waiting

_NEXT_POLL_S = 300.0
"""A job whose start lies further ahead will be offered anew before then, so it takes no quota."""


@dataclass(frozen=True, slots=True)
class StartOffer:
    hosts: tuple[str, ...]
    """One for each VM, or empty if any working host will do."""
    depends_on_others: bool
    """If so, the offer may have changed though the job has not."""


class StartOffers:
    """An offered job uses up quotas and devices, since all offers may be accepted at once."""

    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self._cluster = Cluster(snapshot, now)

    def offer(self, waiting: Waiting) -> StartOffer | None:
        """None if the job is not eligible to start."""
        cluster, quotas = self._cluster, self._cluster.quotas
        demand = cluster.demand(waiting)
        total = cluster.total(demand)
        if waiting.job.reservation:  # no outside scheduler knows of its occurrences
            return None
        if unschedulable(cluster, demand) or quotas.own_shortage(waiting.job, total) is not None:
            return None
        hosts = self._required_hosts(demand)
        if hosts is None:
            return None
        own = [row for row in quotas.of(waiting.job) if quotas.scopes[row].project]
        if own and (waiting.job.at or 0) <= cluster.now + _NEXT_POLL_S:
            quotas.timeline.hold(own, total, cluster.now, math.inf)
        return StartOffer(hosts, depends_on_others=bool(own or hosts))

    def _required_hosts(self, demand: Demand) -> tuple[str, ...] | None:
        """Maui reads a host list as "all of these", so vmq picks among the suitable hosts."""
        cluster = self._cluster
        if demand.need.limit[cluster.inventory.working].all() and not demand.job.size.extras:
            return ()
        # Quotas are left out: `offer` has checked them, and holds them without an end.
        begin, room = cluster.timeline.profile.earliest(demand.need, demand.length_s, cluster.now)
        if begin == math.inf:
            return None
        rows = cluster.costs.pick(demand, room)
        if demand.job.has_devices and not self._book_devices(demand, rows):
            return None
        return cluster.inventory.names_of(rows)

    def _book_devices(self, demand: Demand, rows: Rows) -> bool:
        """Return whether they are free now. If not, later jobs cannot keep the job waiting."""
        cluster, kinds = self._cluster, self._cluster.inventory.devices
        if (demand.job.at or 0) > cluster.now:
            return False
        size = np.zeros_like(demand.need.size)
        size[kinds] = demand.need.size[kinds]
        need = Need(size, len(rows), demand.on(rows).need.limit)
        begin, _ = cluster.timeline.profile.earliest(need, demand.length_s, cluster.now)
        cluster.timeline.hold(rows, size, begin, begin + demand.length_s)
        return begin <= cluster.now
