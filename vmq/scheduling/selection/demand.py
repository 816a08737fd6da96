"""A waiting job in the terms of the timeline: what it needs, where, and for how long."""

from dataclasses import dataclass, replace

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Mask, Need, Rows
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.config import Config
from vmq.scheduling.selection.filters import Match, match
from vmq.scheduling.selection.site import SiteError, site_costs
from vmq.scheduling.snapshot import Job, Waiting


@dataclass(slots=True)
class Demand:
    waiting: Waiting
    job: Job
    match: Match
    need: Need
    length_s: float
    """From the order to start until the hosts are free again, at the most."""
    homes: Rows
    site_costs: Floats | None
    """The weighted sum of the site's own costs for each host, if the site has any."""
    move_s: float = 0.0
    """The time to move the job's data to other hosts. `length_s` always includes it."""

    def within(self, limit: Floats | Mask) -> "Demand":
        """The same, with at most `limit[row]` VMs on a host, or only where a mask is true."""
        limit = np.where(limit, np.inf, 0) if limit.dtype == np.bool_ else limit
        return replace(self, need=replace(self.need, limit=np.minimum(self.need.limit, limit)))

    def on(self, rows: Rows) -> "Demand":
        return self.within(np.bincount(rows, minlength=len(self.need.limit)).astype(np.float64))


def demand_of(inventory: Inventory, waiting: Waiting, config: Config) -> Demand:
    job = waiting.job
    matched, costs = match(inventory, waiting, config), None
    if config.site_costs and matched.max_vms >= waiting.count:
        # Evaluated here, so that a cost that fails is known before the job is given any room.
        try:
            costs = site_costs(config, inventory.hosts, job, matched.limit > 0)
        except SiteError as error:
            matched = Match.failed(inventory, job, error)
    need = Need(matched.size, waiting.count, matched.limit)
    length_s = config.lead_s + waiting.time_s + config.shutdown_s
    # A reservation's image is prefetched, so the transfer takes none of the job's time.
    if job.image_mib and not job.promised and inventory.lacking(job.image).any():
        length_s += job.image_mib * waiting.count / config.image_server_mib_s
    if job.data and not job.promised:
        data_mib = inventory.lacking_mib(job.data).max(initial=0)
        length_s += float(data_mib) * waiting.count / config.image_server_mib_s
    if not waiting.homes:
        return Demand(waiting, job, matched, need, length_s, [], costs)

    saved_mib = job.size.memory_mib if waiting.suspended else 0
    more_mib = saved_mib + waiting.snapshots_mib
    key = (waiting.homes, matched, more_mib)
    homes, need.size, need.disk_held = inventory.cached(key, _with_data, inventory, *key)
    # VMs on one host take turns at its disk and its network link.
    turns = min(waiting.count, matched.max_vms_per_host)
    move_s = turns * (more_mib + waiting.data_mib) / config.network_mib_s
    length_s += turns * saved_mib / inventory.slowest_restore_mib_s + move_s
    return Demand(waiting, job, matched, need, length_s, homes, costs, move_s)


def _with_data(
    inventory: Inventory, homes: tuple[str, ...], matched: Match, more_mib: int
) -> tuple[Rows, Floats, Floats]:
    rows, size = inventory.rows(homes), matched.size.copy()
    size[DISK] += more_mib
    return rows, size, np.bincount(rows, minlength=len(inventory.hosts)) * size[DISK]


def without_disk(size: Floats) -> Floats:
    rest = size.copy()
    rest[DISK] = 0
    return rest


def disk_only(size: Floats, disk_mib: float) -> Floats:
    """A size of the same shape."""
    disk = np.zeros_like(size)
    disk[DISK] = disk_mib
    return disk
