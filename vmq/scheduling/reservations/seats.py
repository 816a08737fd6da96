"""Which hosts have the seats of a standing reservation. They are the same for every occurrence,
so that a VM resumes where its memory was saved.
"""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Need, Rows
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.reservations.search import reserved_allocations
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.filters import match
from vmq.scheduling.selection.occurrences import clearing_s, seats_by_row
from vmq.scheduling.snapshot import ReservationKey, Snapshot, Standing, Waiting, indexed


class SeatSearch:
    """The room that there is for a standing reservation, beside all else that never makes way."""

    def __init__(self, snapshot: Snapshot, standing: Standing, count: int, now: float) -> None:
        others = [each for each in snapshot.standing if each.key != standing.key]
        cluster = self.cluster = Cluster(replace(snapshot, standing=others), now)
        self.standing, self.count = standing, count
        self.reserved = [
            each
            for each in reserved_allocations(cluster, snapshot.waiting)
            if each.demand.job.is_firm
        ]
        for each in self.reserved:
            cluster.firm.hold(each.demand.job, each.rows, each.begin, each.end)
        self.demand: Demand = cluster.demand(Waiting(job=standing.seat, count=count))
        self.starts = np.array([at for at in standing.starts if at + standing.length_s > now])
        most = np.minimum(self.demand.need.limit, count)
        self._held_s = standing.length_s + clearing_s(
            cluster.inventory, cluster.config, standing.size.memory_mib, most
        )

    def span(self, start: float) -> tuple[float, float]:
        """For how long an occurrence may hold its seats."""
        return start - self.cluster.config.lead_s, start + float(self._held_s.max(initial=0))

    def room(self, starts: Floats) -> Floats:
        """How many seats each host has free at all of these occurrences."""
        cluster, need = self.cluster, self.demand.need
        profile = cluster.firm.hosts_until(self.span(self.starts[-1])[1]).profile
        free = profile.lowest_around(starts, cluster.config.lead_s, self._held_s)
        return Need(need.size[:DISK], self.count, need.limit).room(free)

    def short_quota(self, start: float) -> int | None:
        return self.cluster.firm.short_quota(self.standing.seat, self.count, *self.span(start))

    def pick(self, room: Floats, count: int, homes: Counter[str]) -> tuple[str, ...]:
        """Up to `count` seats, first on the `homes` of VMs that need one."""
        inventory, room = self.cluster.inventory, room.copy()
        rows: Rows = []
        for row in inventory.rows(sorted(homes.elements())):
            if room[row] >= 1 and len(rows) < count:
                room[row] -= 1
                rows.append(row)
        rest = replace(self.demand, need=replace(self.demand.need, count=count - len(rows)))
        return inventory.names_of(rows + self.cluster.costs.pick(rest, room))


def homes_of_members(snapshot: Snapshot) -> defaultdict[ReservationKey | None, Counter[str]]:
    """For each reservation, how many of its VMs each host has."""
    hosts: defaultdict[ReservationKey | None, Counter[str]] = defaultdict(Counter)
    for waiting in indexed(snapshot.waiting).where("job.reservation"):
        hosts[waiting.job.reservation_key].update(waiting.homes)
    for active in indexed(snapshot.active).where("job.reservation"):
        hosts[active.job.reservation_key].update(active.hosts)
    return hosts


def with_seats_moved(snapshot: Snapshot, now: float) -> tuple[Snapshot, list[Standing]]:
    """Move seats off the hosts that can no longer have them, and spare ones to VMs that lack one.

    Return also the reservations that changed. A seat for which there is no other host stays, and is
    of no use until its host is back.
    """
    moved: list[Standing] = []
    if not snapshot.standing:
        return snapshot, moved
    homes = homes_of_members(snapshot)
    for index, standing in enumerate(snapshot.standing):
        hosts = _better_hosts(snapshot, standing, homes[standing.key], now)
        if hosts != standing.hosts:
            moved.append(replace(standing, hosts=hosts))
            updated = [*snapshot.standing[:index], moved[-1], *snapshot.standing[index + 1 :]]
            snapshot = replace(snapshot, standing=updated)
    return snapshot, moved


def _better_hosts(
    snapshot: Snapshot, standing: Standing, homes: Counter[str], now: float
) -> tuple[str, ...]:
    inventory, seats = inventory_of(snapshot), Counter(standing.hosts)
    limit = match(inventory, Waiting(job=standing.seat), snapshot.config).limit

    def most_on(host: str) -> int:
        """A host that is out of reach keeps a seat for each VM on it, which cannot leave."""
        if host not in inventory.reachable:
            return homes[host]
        return int(limit[inventory.row_of[host]])

    lost = seats - Counter({host: most_on(host) for host in seats})
    kept = seats - lost
    unseated = Counter({host: min(n, most_on(host)) for host, n in homes.items()}) - kept
    spare = kept - homes
    if not (lost or (spare and unseated)) or standing.next_start(now) is None:
        return standing.hosts

    search = SeatSearch(snapshot, standing, len(standing.hosts), now)
    room = np.maximum(search.room(search.starts) - seats_by_row(inventory, standing), 0)
    at_home = sum(min(n, int(room[inventory.row_of[host]])) for host, n in unseated.items())
    movable = [*sorted(lost.elements()), *sorted(spare.elements())]
    new = search.pick(room, min(max(lost.total(), at_home), len(movable)), unseated)
    return tuple(sorted([*(seats - Counter(movable[: len(new)])).elements(), *new]))
