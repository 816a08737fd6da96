"""Questions about a project's cap, for resources that the planner does not place itself."""

import math

from vmq.model.resources import Resources
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.decisions import Reason
from vmq.scheduling.reservations.search import reserved_allocations
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Snapshot


def exceeds_cap(snapshot: Snapshot, project: str, size: Resources, now: float) -> Reason | None:
    """Why `size` would be over the cap even if the project held nothing else."""
    inventory = inventory_of(snapshot)
    quotas, total = Quotas(snapshot, inventory, now), inventory.vector(size)
    row = quotas.cap_of(project)
    if row is None or (total <= quotas.capacity[:, row]).all():
        return None
    return reasons.over_quota(inventory, quotas, row, total, quotas.capacity[:, row])


class CapUsage:
    """What counts against each project's cap: its jobs, its reservations, and what `take` adds."""

    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self._cluster = Cluster(snapshot, now)
        for allocation in reserved_allocations(self._cluster, snapshot.waiting):
            self._cluster.take(allocation)

    def take(self, project: str, size: Resources) -> Reason | None:
        """Count `size` against the cap from now on, or say why it does not fit."""
        inventory, quotas = self._cluster.inventory, self._cluster.quotas
        row = quotas.cap_of(project)
        if row is None:
            return None
        total = inventory.vector(size)
        if quotas.is_exceeded(row, total, math.inf):
            return reasons.over_quota(inventory, quotas, row, total, quotas.timeline.free[:, row])
        quotas.timeline.hold([row], total, self._cluster.now, math.inf)
        return None
