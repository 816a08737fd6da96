"""Which of the hosts that have room are the best for a job."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY, Floats, Ints, Rows
from vmq.scheduling.capacity.devices import spare_vms
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.config import Config
from vmq.scheduling.selection.demand import Demand

_MAX_RANKINGS = 256
_DATA_TO_IMAGE = 5.0
"""Lacking a job's data costs this many times as much as lacking its image, which others share."""
_TEMPLATE_TO_IMAGE = 25.0
"""A build takes minutes and a clone seconds, so by default it outweighs any difference in load."""
_LAST_RESORT = 10_000.0
"""Outweighs any other cost."""


@dataclass(slots=True)
class _Ranking:
    """Each host's cost for one kind of VM, or infinity if it has no room now."""

    fixed: NDArray[np.float32]
    costs: NDArray[np.float32]
    """Single precision halves what a search must read."""
    changes_seen: int


class Costs:
    def __init__(self, inventory: Inventory, timeline: Timeline, config: Config) -> None:
        self._inventory, self._timeline, self._config = inventory, timeline, config
        self._pack = config.costs.get("pack", 0.0)
        self._spread = config.costs.get("spread", 0.0)
        self._rankings: dict[Hashable, _Ranking] = {}

    def of(self, demand: Demand) -> Floats:
        """Each host's weighted cost, from 0 to the sum of the weights."""
        return self._fixed(demand) + self._of_load(self._timeline.free, slice(None))

    def _fixed(self, demand: Demand) -> Floats:
        """The costs that do not depend on a host's load."""
        costs = self._inventory.lacking(demand.job.image) * self._config.costs.get("image", 0.0)
        if data := demand.job.data:
            lacking = self._inventory.lacking_mib(data) / sum(size_mib for _, size_mib in data)
            costs = costs + lacking * self._config.costs.get("image", 0.0) * _DATA_TO_IMAGE
        if template := demand.job.template:
            weight = self._config.costs.get("image", 0.0) * _TEMPLATE_TO_IMAGE
            costs = costs + self._inventory.lacking(template) * weight
        if demand.site_costs is not None:
            costs = costs + demand.site_costs
        if (disk_mib := demand.job.size.disk_mib) > self._inventory.least_usable_disk_mib:
            # Where its disk could fill the host's, a VM goes only if no other host has room.
            outweighs_all = 1 + sum(self._config.costs.values()) + np.ptp(costs)
            costs = costs + (self._inventory.usable_disk_mib < disk_mib) * outweighs_all
        return np.asarray(costs, np.float64)

    def _of_load(self, free: Floats, rows: Ints | slice) -> Floats:
        parts = free[:DISK] * self._inventory.fraction[:, rows]
        idle: Floats = parts[CPUS] + parts[MEMORY]
        return self._spread + (self._pack - self._spread) * idle

    def best(self, demand: Demand, until: float) -> int | None:
        """The host for a job of one new VM.

        Costs are kept between jobs of a kind and worked out again only for the hosts that changed,
        so the time that a placement takes hardly depends on the size of the cluster.
        """
        costs = self._ranking(demand).costs
        row = int(costs.argmin())
        if row in self._timeline.booked:
            costs = costs.copy()
            costs[self._timeline.blocked_rows(demand.need.size, until)] = np.inf
            row = int(costs.argmin())
        return row if costs[row] < np.inf else None

    def _ranking(self, demand: Demand) -> _Ranking:
        job, log = demand.job, self._timeline.changed
        key = (
            demand.match,
            job.image,
            job.data,
            job.template,
            job.id if self._config.site_costs else None,
        )
        ranking = self._rankings.get(key)
        if ranking is None:
            if len(self._rankings) >= _MAX_RANKINGS:
                self._rankings.clear()
            fixed = np.where(demand.need.limit, self._fixed(demand), np.inf).astype(np.float32)
            ranking = self._rankings[key] = _Ranking(fixed, fixed.copy(), 0)
            self._update(ranking, demand, slice(None))
        elif changed := log[ranking.changes_seen :]:
            self._update(ranking, demand, np.array(changed))
        ranking.changes_seen = len(log)
        return ranking

    def _update(self, ranking: _Ranking, demand: Demand, rows: Ints | slice) -> None:
        size, free = demand.need.size, self._timeline.free[:, rows]
        fits = (np.maximum(free, 0) >= size[:, None]).all(axis=0)
        costs = ranking.fixed[rows] + self._of_load(free, rows)
        if self._spares_devices(demand):
            costs += _LAST_RESORT * (spare_vms(self._inventory, size, free, rows) < 1)
        ranking.costs[rows] = np.where(fits, costs, np.inf)

    def _spares_devices(self, demand: Demand) -> bool:
        return bool(self._inventory.devices) and not demand.job.has_devices

    def pick(self, demand: Demand, room: Floats, costs: Floats | None = None) -> Rows:
        """A host for each VM, in order. A VM stays with its disk if that host has room."""
        if costs is None:
            costs = self.of(demand)
        if not demand.homes:
            return self._best_rows(demand, demand.need.count, room, costs)
        left = room.tolist()
        stays = []
        for home in demand.homes:
            stays.append(left[home] >= 1)
            left[home] -= stays[-1]
        away = iter(self._best_rows(demand, stays.count(False), np.array(left), costs))
        return [home if ok else next(away) for home, ok in zip(demand.homes, stays, strict=True)]

    def _best_rows(self, demand: Demand, count: int, room: Floats, costs: Floats) -> Rows:
        """Room that idle devices need is taken last."""
        if not self._spares_devices(demand):
            return self._cheapest(demand, count, room, costs)
        spare = spare_vms(self._inventory, demand.need.size, self._timeline.free, slice(None))
        spare = np.minimum(room, spare)
        rows = self._cheapest(demand, count, spare, costs)
        return rows + self._cheapest(demand, count - len(rows), room - spare, costs)

    def _cheapest(self, demand: Demand, count: int, room: Floats, costs: Floats) -> Rows:
        rows = room.nonzero()[0]
        rows = rows[costs[rows].argsort(kind="stable")[:count]]
        vms = np.minimum(room[rows], count).astype(np.intp)
        if vms.sum() > len(rows):
            rows = rows.repeat(vms)
            nth = np.arange(len(rows)) - (vms.cumsum() - vms).repeat(vms)
            # When spreading, each VM raises its host's cost for the next.
            size, fraction = demand.need.size, self._inventory.fraction
            taken = size[CPUS] * fraction[CPUS, rows] + size[MEMORY] * fraction[MEMORY, rows]
            rising = costs[rows] + max(self._spread - self._pack, 0) * taken * nth
            rows = rows[rising.argsort(kind="stable")[:count]]
        chosen: Rows = rows.tolist()
        return chosen
