"""The array layout. A matrix of amounts is indexed `[resource, row]`.

A row is the index of a host in the inventory, or of a quota in the list of quotas.
Amounts are floats so that a limit can be infinite. They are whole numbers, and so exact.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

Rows = list[int]
"""One row for each VM, so a row may be repeated."""

CPUS, MEMORY, DISK = 0, 1, 2
"""The first three resources. A site's extra ones follow."""


def fitting(free: Floats, size: Floats) -> Floats:
    """How many times `size` fits in each row."""
    times: Floats | None = None
    for resource, amount in enumerate(size.tolist()):
        if amount:
            part = free[resource] / amount
            times = part if times is None else np.minimum(times, part, out=part)
    if times is None:
        return np.full(free.shape[1], np.inf)
    np.floor(times, out=times)
    np.maximum(times, 0.0, out=times)
    return times


@dataclass(slots=True)
class Need:
    """`count` times `size`, with at most `limit[row]` of them in one row."""

    size: Floats
    count: int
    limit: Floats
    disk_held: Floats | None = None
    """The part of the disk that the job already has in each row."""

    def room(self, free: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """How many VMs fit in `free`, which describes the given rows."""
        if self.disk_held is not None:
            free = free.copy()
            free[DISK] = np.maximum(free[DISK], 0) + self.disk_held[rows]
        room = fitting(free, self.size)
        return np.minimum(room, self.limit[rows], out=room)
