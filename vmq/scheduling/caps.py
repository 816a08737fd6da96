"""Questions about a project's and a user's caps, for what the planner does not place itself."""

import math
from dataclasses import dataclass, replace

from vmq.model.limits import Owner
from vmq.model.resources import Resources
from vmq.scheduling.capacity.arrays import DISK
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.decisions import Reason
from vmq.scheduling.reservations.search import reserved_allocations
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.snapshot import Job, Snapshot


@dataclass(frozen=True, slots=True)
class Shortage:
    text: str
    user: str | None
    """Whose cap is short. None for the project's."""


def exceeds_cap(snapshot: Snapshot, job: Job, size: Resources, now: float) -> Reason | None:
    """Why `size` would be over one of the job's caps even if nothing else counted against them."""
    inventory = inventory_of(snapshot)
    quotas, total = Quotas(replace(snapshot, newcomer=job), inventory, now), inventory.vector(size)
    for row in quotas.caps_of((job.project, job.user)):
        if (total > quotas.capacity[:, row]).any():
            return reasons.over_quota(inventory, quotas, row, total, quotas.capacity[:, row])
    return None


class CapUsage:
    """What counts against each cap: jobs, reservations, and what `take` adds."""

    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self._cluster = Cluster(snapshot, now)
        for allocation in reserved_allocations(self._cluster, snapshot.waiting):
            self._cluster.take(allocation)

    def take(self, owner: Owner, size: Resources) -> Shortage | None:
        """Count a job of `size` against the caps from now on, or say why it does not fit."""
        inventory, quotas = self._cluster.inventory, self._cluster.quotas
        rows, total = quotas.caps_of(owner), inventory.vector(size)
        for row in rows:
            if quotas.is_exceeded(row, total, math.inf):
                free = quotas.timeline.free[:, row]
                reason = reasons.over_quota(inventory, quotas, row, total, free)
                return Shortage(reason.text, quotas.scopes[row].user)
        if rows and self._cluster.occurrences:
            firm, now = self._cluster.firm.scopes_until(math.inf), self._cluster.now
            if (total[:DISK, None] > firm.profile.lowest(now, math.inf)[:, rows]).any():
                text = f"what is left of the cap of project {owner[0]} is kept for seats"
                return Shortage(f"{text} of a standing reservation", None)
            firm.hold(rows, total[:DISK], now, math.inf)
        quotas.timeline.hold(rows, total, self._cluster.now, math.inf)
        return None
