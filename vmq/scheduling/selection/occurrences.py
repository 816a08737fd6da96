"""The present or next occurrence of each standing reservation, and how long it holds its seats."""

from dataclasses import dataclass

import numpy as np

from vmq.scheduling.capacity.arrays import Floats
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.config import Config
from vmq.scheduling.snapshot import ReservationKey, Snapshot, Standing


@dataclass(frozen=True, slots=True)
class Occurrence:
    standing: Standing
    begin: float
    """When its members are told to start. If that is past, now."""
    end: float
    """When they are suspended."""
    freed_at: float
    """When they should all be saved."""


def next_occurrences(
    snapshot: Snapshot, inventory: Inventory, now: float
) -> dict[ReservationKey | None, Occurrence]:
    """A reservation that is over has none."""
    config = snapshot.config
    return {
        each.key: Occurrence(
            standing=each,
            begin=max(start - config.lead_s, now),
            end=start + each.length_s,
            freed_at=start + held_s(inventory, config, each),
        )
        for each in snapshot.standing
        if (start := each.next_start(now)) is not None
    }


def clearing_s(inventory: Inventory, config: Config, memory_mib: int, seats: Floats) -> Floats:
    """For each host, from the end of an occurrence until the VMs in so many seats are saved."""
    return config.margin_s + seats * memory_mib / inventory.save_mib_s


def seats_by_row(inventory: Inventory, standing: Standing) -> Floats:
    rows = np.array(inventory.rows(standing.hosts), np.intp)
    return np.bincount(rows, minlength=len(inventory.hosts)).astype(np.float64)


def held_s(inventory: Inventory, config: Config, standing: Standing) -> float:
    """From the start of an occurrence until all its seats are free again."""
    seats = seats_by_row(inventory, standing)
    clearing = clearing_s(inventory, config, standing.size.memory_mib, seats)
    return standing.length_s + float(clearing.max(initial=0))
