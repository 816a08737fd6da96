"""A waiting job in the terms of the timeline: what it needs, where, and for how long."""

from dataclasses import dataclass, replace

import numpy as np

from vmq.scheduling.arrays import DISK, Floats, Mask, Need, Rows
from vmq.scheduling.config import Config
from vmq.scheduling.filters import Match, match
from vmq.scheduling.snapshot import Job, Waiting
from vmq.scheduling.table import HostTable


@dataclass(slots=True)
class Demand:
    waiting: Waiting
    job: Job
    match: Match
    need: Need
    length_s: float
    """From the order to start until the hosts are free again, at the most."""
    homes: Rows
    move_s: float = 0.0
    """What leaving home would take. It is part of the length wherever the job goes."""

    def within(self, limit: Floats | Mask) -> "Demand":
        """The same, with at most `limit[row]` VMs on a host, or only where a mask is true."""
        most = np.where(limit, np.inf, 0) if limit.dtype == np.bool_ else limit
        return replace(self, need=replace(self.need, limit=np.minimum(self.need.limit, most)))

    def on(self, rows: Rows) -> "Demand":
        return self.within(np.bincount(rows, minlength=len(self.need.limit)).astype(np.float64))


def demand_of(table: HostTable, waiting: Waiting, config: Config) -> Demand:
    job = waiting.job
    matched = match(table, waiting, config)
    need = Need(matched.size, waiting.count, matched.limit)
    length_s = config.lead_s + waiting.time_s + config.shutdown_s
    # The image of a promised job is sent ahead, and not in its own time.
    if job.image_mib and not job.promised and table.lacking(job.image).any():
        length_s += job.image_mib * waiting.count / config.image_server_mib_s
    if not waiting.homes:
        return Demand(waiting, job, matched, need, length_s, [])

    saved_mib = job.size.memory_mib if waiting.suspended else 0
    key = (waiting.homes, matched, saved_mib)
    homes, need.size, need.disk_held = table.remember(key, _with_data, table, *key)
    # VMs on one host take turns at its disk and its network link.
    turns = min(waiting.count, matched.most_on_one)
    move_s = turns * (saved_mib + waiting.data_mib) / config.network_mib_s
    length_s += turns * saved_mib / table.slowest_restore_mib_s + move_s
    return Demand(waiting, job, matched, need, length_s, homes, move_s)


def _with_data(
    table: HostTable, homes: tuple[str, ...], matched: Match, saved_mib: int
) -> tuple[Rows, Floats, Floats]:
    rows, size = table.rows(homes), matched.size.copy()
    size[DISK] += saved_mib
    return rows, size, np.bincount(rows, minlength=len(table.hosts)) * size[DISK]


def without_disk(size: Floats) -> Floats:
    rest = size.copy()
    rest[DISK] = 0
    return rest


def disk_alone(size: Floats, disk_mib: float) -> Floats:
    """A size of the same shape."""
    disk = np.zeros_like(size)
    disk[DISK] = disk_mib
    return disk
