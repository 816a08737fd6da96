"""The vCPUs and memory that a host's idle devices need, which other jobs leave free if they can."""

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Ints
from vmq.scheduling.capacity.inventory import Inventory


def spare_vms(inventory: Inventory, size: Floats, free: Floats, rows: Ints | slice) -> Floats:
    """How many VMs fit on each host beside an equal share of it for each of its idle devices.

    `free` has a column for each of `rows`.
    """
    capacity = inventory.capacity[:, rows]
    idle = np.maximum(free[inventory.devices], 0).sum(axis=0)
    needed = capacity[:DISK] * idle / np.maximum(capacity[inventory.devices].sum(axis=0), 1)
    fit = ((free[:DISK] - needed) // np.maximum(size[:DISK, None], 1)).min(axis=0)
    return np.where(idle > 0, np.maximum(fit, 0), np.inf)
