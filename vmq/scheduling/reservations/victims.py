"""Which running jobs are suspended for a reservation or for maintenance, and when."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Rows
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand, without_disk
from vmq.scheduling.snapshot import Active, Phase, indexed


@dataclass(frozen=True, slots=True)
class Eviction:
    active: Active
    gone_by: float
    for_job: int | None


def cheapest_first(active: Iterable[Active]) -> list[Active]:
    """The jobs that can be preempted. Those that are leaving anyway cost nothing."""
    return sorted(
        (each for each in active if each.job.yields or each.phase is Phase.LEAVING),
        key=lambda each: (
            each.phase is not Phase.LEAVING,
            each.job.priority,
            len(each.hosts) * each.job.size.memory_mib,
            -each.since,
            -each.job.id,
        ),
    )


def save_s(cluster: Cluster, active: Active) -> float:
    """VMs on one host take turns at its disk."""
    hosts, vms = cluster.inventory.hosts, Counter(cluster.inventory.rows(active.hosts))
    slowest = max((count / hosts[row].save_mib_s for row, count in vms.items()), default=0)
    return active.job.size.memory_mib * slowest


def being_cleared(cluster: Cluster, rows: Rows, text: str) -> str:
    """`text` says that these hosts are being cleared. Add to it if that may not happen."""
    hosts = set(cluster.inventory.names_of(rows))
    paused = indexed(cluster.snapshot.active).where("is_paused")
    if all(hosts.isdisjoint(each.hosts) for each in paused):
        return text
    return f"{text}, but a job there cannot be suspended while its host has it paused"


def claim_disk(cluster: Cluster, active: Active, spare_mib: Floats) -> bool:
    """Take room for the job's saved memory out of `spare_mib`, if every host has it."""
    memory_mib, vms = active.job.size.memory_mib, Counter(cluster.inventory.rows(active.hosts))
    if any(spare_mib[row] < count * memory_mib for row, count in vms.items()):
        return False
    for row, count in vms.items():
        spare_mib[row] -= count * memory_mib
    return True


def vacate_all(cluster: Cluster, demand: Demand | None = None) -> float:
    """Free the hosts of every preemptible job as early as possible. Return when all are free."""
    last = cluster.now
    if not cluster.inventory.hosts:
        return last
    spare_mib = cluster.timeline.profile.lowest(cluster.now, np.inf)[DISK]
    if demand is not None:
        spare_mib -= demand.job.size.disk_mib * np.minimum(demand.need.limit, demand.need.count)
    disk_idle_at = np.full(len(spare_mib), cluster.now + cluster.config.margin_s)
    for active in cheapest_first(cluster.snapshot.active):
        rows = cluster.inventory.rows(active.hosts)
        if active.phase is Phase.LEAVING:
            gone_at = cluster.end_of(active)
        elif rows and claim_disk(cluster, active, spare_mib):
            gone_at = float(disk_idle_at[rows].max()) + save_s(cluster, active)
            cluster.vacate(active, gone_at)
        else:
            continue
        disk_idle_at[rows] = np.maximum(disk_idle_at[rows], gone_at)
        last = max(last, gone_at)
    return last


class Evictions:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._chosen: dict[int, Eviction] = {}

    @cached_property
    def _candidates(self) -> list[Active]:
        return cheapest_first(self._cluster.snapshot.active)

    def clear(self, hosts: Rows, scopes: Rows, at: float, for_job: int | None) -> None:
        """Choose jobs to suspend until these hosts and quotas are not overbooked at `at`."""
        cluster = self._cluster
        hosts, scopes = sorted(set(hosts)), sorted(set(scopes))
        free = cluster.timeline.profile.at(np.array(hosts), at)
        if scopes:
            free = np.hstack((free, cluster.quotas.timeline.profile.at(np.array(scopes), at)))
        free[DISK] = 0
        if (free >= 0).all():
            return
        for active in self._enough(free, hosts, scopes, at):
            cluster.vacate(active, self._gone_at(at))
            self._chosen[active.job.id] = Eviction(active, at, for_job)
            cluster.keep_disk_for_saving(active)

    def _gone_at(self, wanted: float) -> float:
        """Room that is wanted now is still not free until the job has left."""
        return wanted if wanted > self._cluster.now else self._cluster.soon

    def _enough(self, free: Floats, hosts: Rows, scopes: Rows, at: float) -> list[Active]:
        cluster = self._cluster
        spare_mib = cluster.timeline.profile.lowest(cluster.now, np.inf)[DISK]
        names = set(cluster.inventory.names_of(hosts))
        # A job on the hosts themselves frees quota too, so it goes before one that is elsewhere.
        candidates = [each for each in self._candidates if not names.isdisjoint(each.hosts)]
        if (free[:, len(hosts) :] < 0).any():
            candidates += [each for each in self._candidates if names.isdisjoint(each.hosts)]
            candidates.sort(key=lambda each: each.phase is not Phase.LEAVING)
        taken: list[tuple[Active, Floats]] = []
        for active in candidates:
            earlier = self._chosen.get(active.job.id)
            if (self._gone_at(earlier.gone_by) if earlier else cluster.end_of(active)) <= at:
                continue
            freed = self._freed_by(active, hosts, scopes)
            if earlier or active.phase is Phase.LEAVING:
                free += freed
                continue
            if ((free < 0) & (freed > 0)).any() and claim_disk(cluster, active, spare_mib):
                free += freed
                taken.append((active, freed))
            if (free >= 0).all():
                break
        return _without_unneeded(taken, free)

    def _freed_by(self, active: Active, hosts: Rows, scopes: Rows) -> Floats:
        inventory = self._cluster.inventory
        rows = inventory.rows(active.hosts)
        on_hosts, in_scopes = (
            Counter(rows),
            Counter(self._cluster.quotas.charged(active.job, rows)),
        )
        vms = [on_hosts[row] for row in hosts] + [in_scopes[row] for row in scopes]
        return np.outer(without_disk(inventory.vector(active.job.size)), vms)

    def suspension_times(self) -> list[tuple[Eviction, float]]:
        """The last moment at which each can be suspended, if jobs take turns at a host's disk."""
        cluster = self._cluster
        busy_from: dict[str, float] = defaultdict(lambda: np.inf)
        suspension_times = []
        for eviction in reversed(self._chosen.values()):
            hosts = eviction.active.hosts
            done = min(eviction.gone_by - cluster.config.margin_s, *(busy_from[h] for h in hosts))
            begin = done - save_s(cluster, eviction.active)
            busy_from.update(dict.fromkeys(hosts, begin))
            suspension_times.append((eviction, begin))
        return suspension_times[::-1]


def _without_unneeded(taken: Sequence[tuple[Active, Floats]], free: Floats) -> list[Active]:
    """A large job that was taken late may make the small ones before it unnecessary."""
    needed = []
    for active, freed in reversed(taken):
        if ((free < freed) & (freed > 0)).any():
            needed.append(active)
        else:
            free -= freed
    return needed[::-1]
