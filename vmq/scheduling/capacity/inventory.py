"""The hosts as arrays. An inventory is reused between passes while the hosts stay the same."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from vmq.model.resources import Resources, device_extra, is_device
from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY, Floats, Mask, Rows
from vmq.scheduling.snapshot import Host, Indexed, Snapshot

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

JOBS = "running jobs"
"""The last extra, if any user's jobs are capped. Each VM takes one, and hosts have no end of it."""
_MAX_CACHED = 1024


class Inventory:
    def __init__(
        self, hosts: Sequence[Host], pools: frozenset[str], capped: frozenset[str]
    ) -> None:
        """`capped` are the extras with a cap, which binds in zones even if no host has any."""
        self.hosts, self.pools, self.capped = hosts, pools, capped
        self.names = [host.name for host in hosts]
        self.row_of = {name: row for row, name in enumerate(self.names)}
        offered = (name for host in hosts for name, _ in host.size.extras)
        self.counts_jobs = JOBS in capped
        self.extras = sorted(pools.union(capped, offered), key=lambda name: (name == JOBS, name))
        self.devices = [n for n, name in enumerate(self.extras, DISK + 1) if is_device(name)]
        """Which resources are kinds of device."""
        self._cache: dict[Hashable, Any] = {}

        self.capacity = self.matrix([host.size for host in hosts])
        for resource, name in enumerate(self.extras, DISK + 1):
            if name in pools or name == JOBS:
                self.capacity[resource] = np.inf
        self.working = self.mask(lambda host: host.working)
        self.reachable = {host.name for host in hosts if host.reachable}
        self.any_dedicated = any(host.projects for host in hosts)
        self.usable_disk_mib = np.array([host.usable_disk_mib for host in hosts], np.float64)
        self.least_usable_disk_mib = float(self.usable_disk_mib[self.working].min(initial=np.inf))
        self.save_mib_s = np.array([host.save_mib_s for host in hosts], np.float64)
        self.slowest_restore_mib_s = min((host.restore_mib_s for host in hosts), default=np.inf)
        self.slowest_save_mib_s = float(self.save_mib_s.min(initial=np.inf))
        self.suspension_s_per_mib = 1 / self.slowest_save_mib_s + 1 / self.slowest_restore_mib_s
        cpus, memory_mib = np.maximum(self.capacity[:DISK].sum(axis=1), 1).tolist()
        self.mib_per_cpu: float = memory_mib / cpus
        self.mib_per_host: float = memory_mib / max(len(hosts), 1)
        self.fraction = np.zeros_like(self.capacity[:DISK])
        """What one vCPU and one MiB are of each host, when the two count for half each."""
        for resource in (CPUS, MEMORY):
            self.fraction[resource] = 0.5 / np.maximum(self.capacity[resource], 1)

    def cached(self, key: Hashable, make: Callable[[*Ts], T], *arguments: *Ts) -> T:
        value: T | None = self._cache.get(key)
        if value is None:
            if len(self._cache) >= _MAX_CACHED:
                self._cache = {}
            value = self._cache[key] = make(*arguments)
        return value

    def mask(self, test: Callable[[Host], bool]) -> Mask:
        return np.fromiter(map(test, self.hosts), np.bool_, len(self.hosts))

    def lacking(self, image: str | None) -> Mask:
        return self.cached(
            ("image", image),
            lambda: self.mask(lambda host: image is not None and image not in host.images),
        )

    def lacking_mib(self, files: tuple[tuple[str, int], ...]) -> Floats:
        """How much of these each host would have to fetch."""
        return self.cached(("files", files), self._lacking_mib, files)

    def _lacking_mib(self, files: tuple[tuple[str, int], ...]) -> Floats:
        sizes_mib = np.zeros(len(self.hosts))
        for file, size_mib in files:
            sizes_mib += self.lacking(file) * size_mib
        return sizes_mib

    def matrix(self, sizes: Sequence[Resources]) -> Floats:
        amounts = [
            [size.cpus for size in sizes],
            [size.memory_mib for size in sizes],
            [size.disk_mib for size in sizes],
            *(_amounts_of(name, sizes) for name in self.extras),
        ]
        return np.array(amounts, np.float64)

    def sizes_of(self, items: Indexed[Any], path: str) -> Floats:
        """The matrix of a size that each of many items has."""
        amounts = [items.column(f"{path}.{name}") for name in ("cpus", "memory_mib", "disk_mib")]
        if self.extras:
            labels, members = items.groups(f"{path}.extras")
            extras = self.matrix(list(map(attrgetter(path), members)))[DISK + 1 :]
            amounts += list(extras.take(labels, axis=1))
        if self.counts_jobs:
            amounts[-1] = np.sign(amounts[CPUS])
        return np.array(amounts, np.float64)

    def total(self, size: Floats, count: int) -> Floats:
        """Of one job that has so many VMs."""
        total = size * count
        if self.counts_jobs:
            total[-1] = size[-1]
        return total

    def vector(self, size: Resources) -> Floats:
        return self.cached(size, lambda: self.matrix([size]).ravel())

    def rows(self, names: Iterable[str]) -> Rows:
        """Hosts that have been removed are left out."""
        return [row for row in map(self.row_of.get, names) if row is not None]

    def names_of(self, rows: Rows) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, rows))


def _amounts_of(extra: str, sizes: Sequence[Resources]) -> list[int]:
    if extra == JOBS:
        return [size.cpus > 0 for size in sizes]
    return [dict(size.extras).get(extra, 0) for size in sizes]


_latest = Inventory((), frozenset(), frozenset())


def _caps_jobs(snapshot: Snapshot) -> bool:
    own = (each.values for users in snapshot.own_limits.values() for each in users.values())
    return any(terms.user_max_jobs is not None for terms in snapshot.projects.values()) or any(
        limits.max_jobs is not None for limits in own
    )


def inventory_of(snapshot: Snapshot) -> Inventory:
    global _latest
    inventory, pools = _latest, frozenset(snapshot.config.pools)
    projects = snapshot.projects.values()
    capped = frozenset(device_extra(kind) for terms in projects for kind in terms.devices)
    if _caps_jobs(snapshot):
        capped |= {JOBS}
    if inventory.hosts is not snapshot.hosts or (inventory.pools, inventory.capped) != (
        pools,
        capped,
    ):
        # Only a tuple can be recognised next time. A list is copied, since it may change.
        inventory = _latest = Inventory(tuple(snapshot.hosts), pools, capped)
    return inventory
