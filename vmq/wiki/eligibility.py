"""Which waiting jobs vmq would let Maui start, and where.

Maui knows nothing of quotas or of `--where`, and defers a job for an hour after one refused start.
So it is offered only starts that would be accepted.
"""

import math
from dataclasses import dataclass

from vmq.control.core.transaction import Transaction
from vmq.control.placement import grants
from vmq.control.planner_input import snapshots
from vmq.scheduling.cluster import Cluster
from vmq.scheduling.demand import Demand
from vmq.scheduling.reasons import hopeless


@dataclass(frozen=True, slots=True)
class Opening:
    hosts: tuple[str, ...]
    """One for each VM, if Maui may not choose freely."""
    depends_on_others: bool
    """If so, it may have changed though the job has not."""


class Eligibility:
    def __init__(self, tx: Transaction) -> None:
        snapshot = grants.future_snapshot(tx, snapshots.build_snapshot(tx))
        self._cluster = Cluster(snapshot, tx.now)
        self._waiting = {} if tx.cluster.recovering else {w.job.id: w for w in snapshot.waiting}

    def offer(self, job_id: int) -> Opening | None:
        """An offered job uses up its project's quota, since Maui may start them all in one go."""
        if (waiting := self._waiting.get(job_id)) is None:
            return None
        cluster, quotas = self._cluster, self._cluster.quotas
        demand = cluster.demand(waiting)
        total = cluster.total(demand)
        if hopeless(cluster, demand) or quotas.own_obstacle(waiting.job, total) is not None:
            return None
        hosts = self._required_hosts(demand)
        if hosts is None:
            return None
        own = [row for row in quotas.of(waiting.job) if quotas.accounts[row].project]
        if own:
            quotas.timeline.hold(own, total, cluster.now, math.inf)
        return Opening(hosts, depends_on_others=bool(own or hosts))

    def _required_hosts(self, demand: Demand) -> tuple[str, ...] | None:
        """Maui takes a host list to mean all of these, so vmq picks among the hosts that suit."""
        cluster = self._cluster
        if demand.need.limit[cluster.table.working].all() and not demand.job.size.extras:
            return ()
        # Quotas are left out: `offer` has checked them, and holds them for ever.
        begin, room = cluster.hosts.steps.earliest(demand.need, demand.length_s, cluster.now)
        if begin == math.inf:
            return None
        return cluster.table.named(cluster.costs.pick(demand, room))
