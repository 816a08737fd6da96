"""Which of a standing reservation's waiting members get which of its seats."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from vmq.model.units import MINUTE_S, format_size
from vmq.scheduling.capacity.arrays import DISK, MEMORY, Floats, Rows
from vmq.scheduling.decisions import Cause, Reason
from vmq.scheduling.plan_builder import PlanBuilder
from vmq.scheduling.selection import reasons
from vmq.scheduling.selection.cluster import Allocation, Cluster
from vmq.scheduling.selection.demand import Demand, disk_only, without_disk
from vmq.scheduling.selection.occurrences import Occurrence
from vmq.scheduling.snapshot import Active, Phase, Standing, Waiting

_NOTICE_FACTOR = 2


def misfit(standing: Standing, waiting: Waiting) -> Reason | None:
    """Why the job would not fit the reservation even if it were alone in it."""
    size, seat, name = waiting.job.size, standing.size, f"reservation {standing.name}"
    if size.cpus > seat.cpus:
        return Reason(Cause.CPUS, f"it needs {size.cpus} vCPUs; a seat of {name} has {seat.cpus}")
    if size.memory_mib > seat.memory_mib:
        needs, has = format_size(size.memory_mib), format_size(seat.memory_mib)
        return Reason(Cause.MEMORY, f"it needs {needs} of memory; a seat of {name} has {has}")
    if waiting.count > len(standing.hosts):
        text = f"it needs {waiting.count} seats; {name} has {len(standing.hosts)}"
        return Reason(Cause.RESERVED, text)
    return None


def keep_disk_of_members(cluster: Cluster, waiting: Sequence[Waiting]) -> None:
    """Between passes: hold what a pass keeps for the members that run, and for those `waiting`."""
    for active in cluster.active_members:
        if active.phase is not Phase.LEAVING:
            cluster.keep_disk_for_saving(active)
    for demand in (cluster.demand(each) for each in waiting if each.job.reservation):
        if allocation := cluster.allocation_of(demand):
            for row, home in zip(allocation.rows, _homes(demand), strict=True):
                kept = disk_only(demand.need.size, _disk_mib(demand, row, home))
                cluster.timeline.hold([row], kept, cluster.now, math.inf)


class Seating:
    """One reservation's seats at one occurrence. Each VM takes one, however small it is."""

    def __init__(self, builder: PlanBuilder, occurrence: Occurrence) -> None:
        cluster = self._cluster = builder.cluster
        standing = self._standing = occurrence.standing
        self._builder, self._begin = builder, occurrence.begin
        builder.wake_at(occurrence.end)  # to suspend those that start in this pass
        near_from = self._begin - _notice_s(cluster, standing)
        builder.wake_at(near_from)
        self.is_near = near_from <= cluster.now
        """Until it is, other jobs are planned as if the seats were empty. Otherwise a job that is
        longer than the gaps could never be booked, although it can run in them."""
        self._active = [
            each for each in cluster.active_members if each.job.reservation_key == standing.key
        ]
        taken = [host for each in self._active for host in each.hosts]
        self._free = Counter(cluster.inventory.rows(standing.hosts))
        self._free -= Counter(cluster.inventory.rows(taken))
        self._left = len(standing.hosts) - len(taken)
        """A VM on a host that has lost its seats still counts."""
        self._quota_left = _quota_left(cluster, self._active)

    def seat(self, members: Sequence[Waiting]) -> list[Allocation]:
        """Of the members for which there are seats, those that can stay at home choose first."""
        demands = [self._cluster.demand(each) for each in _in_order(members, self._active)]
        left, at_home = self._left, set()
        for demand in demands:
            left -= demand.need.count
            if left >= 0 and demand.homes and not Counter(demand.homes) - self._free:
                at_home.add(demand.job.id)
        demands.sort(key=lambda demand: demand.job.id not in at_home)
        return list(filter(None, map(self._seat_one, demands)))

    def _seat_one(self, demand: Demand) -> Allocation | None:
        found = self._obstacle(demand) or self._rows_for(demand)
        if isinstance(found, Reason):
            self._builder.wait(demand, found)
            return None
        self._free.subtract(found)
        self._left -= len(found)
        if scopes := self._cluster.quotas.of(demand.job):
            self._quota_left[:, scopes] -= self._cluster.total(demand)[:, None]
        self._keep_disk(demand, found)
        return Allocation(demand, found, self._begin)

    def _obstacle(self, demand: Demand) -> Reason | None:
        cluster, standing = self._cluster, self._standing
        if reason := misfit(standing, demand.waiting) or reasons.unschedulable(cluster, demand):
            return reason
        for row in cluster.quotas.of(demand.job):
            total, left = self._cluster.total(demand), self._quota_left[:, row]
            if (total > np.maximum(left, 0)).any():
                return reasons.over_quota(cluster.inventory, cluster.quotas, row, total, left)
        if self._left < demand.need.count:
            free = f"only {self._left}" if self._left > 0 else "none"
            text = f"{free} of the {len(standing.hosts)} seats of reservation {standing.name}"
            return Reason(Cause.PRIORITY, f"{text} {'is' if self._left < 2 else 'are'} free")
        return None

    def _rows_for(self, demand: Demand) -> Rows | Reason:
        """A VM stays with its disk if it can, or else with its last slot, or takes idle room.

        A host on which the job has failed to start comes last.
        """
        cluster, slot = self._cluster, demand.waiting.slot
        free, before = cluster.timeline.free, cluster.inventory.rows(slot.hosts if slot else ())
        size, taken = demand.need.size, Counter[int]()
        spare_mib = {row: free[DISK, row] for row in self._free}

        def has_seat(row: int) -> bool:
            return taken[row] < min(self._free[row], demand.need.limit[row])

        def rank(row: int) -> tuple[bool, bool, int]:
            is_idle = self._begin == cluster.now and (free[:DISK, row] >= size[:DISK]).all()
            return row in before, bool(is_idle), self._free[row] - taken[row]

        rows: Rows = []
        failed = cluster.inventory.rows(demand.waiting.failed_on)
        for home in _homes(demand):
            choices = [[] if home is None else [home], list(self._free)]
            untried = [[row for row in each if row not in failed] for each in choices]
            for candidates in untried + choices:
                seats = [row for row in candidates if has_seat(row)]
                roomy = [
                    row for row in seats if _disk_mib(demand, row, home) <= max(spare_mib[row], 0)
                ]
                if roomy:
                    break
            else:
                return self._lacks_disk(demand) if seats else self._lacks_seats(demand)
            rows.append(row := max(roomy, key=rank))
            taken[row] += 1
            spare_mib[row] -= _disk_mib(demand, row, home)
        return rows

    def _keep_disk(self, demand: Demand, rows: Rows) -> None:
        """So that no job that runs meanwhile takes the disk for the VMs, or for their memory."""
        cluster, size = self._cluster, demand.need.size
        away = [row for row, home in zip(rows, _homes(demand), strict=True) if row != home]
        until = self._begin if self.is_near else math.inf  # the allocation holds it from then on
        cluster.timeline.hold(away, disk_only(size, size[DISK]), cluster.now, until)
        if not demand.waiting.suspended:
            memory_file = disk_only(size, demand.job.size.memory_mib)
            cluster.timeline.hold(rows, memory_file, cluster.now, math.inf)

    def _lacks_disk(self, demand: Demand) -> Reason:
        needs = format_size(demand.job.size.disk_mib + demand.job.size.memory_mib)
        text = f"it needs {needs} of disk, with its saved memory, and no host with a free seat"
        return Reason(Cause.DISK, f"{text} of reservation {self._standing.name} has that")

    def _lacks_seats(self, demand: Demand) -> Reason:
        inventory = self._cluster.inventory
        hosts = [inventory.hosts[row] for row, seats in self._free.items() if seats]
        closed = [f"host {host.name} {host.unavailable}" for host in hosts if not host.working]
        text = f"too few of the free seats of reservation {self._standing.name} suit it"
        return Reason(Cause.NO_HOST, "; ".join(filter(None, (text, reasons.some_of(closed)))))


def _notice_s(cluster: Cluster, standing: Standing) -> float:
    """Ample time to save all that can run on any of the reservation's hosts."""
    inventory, config = cluster.inventory, cluster.config
    rows = inventory.rows(set(standing.hosts))
    save_s = (inventory.capacity[MEMORY, rows] / inventory.save_mib_s[rows]).max(initial=0)
    return _NOTICE_FACTOR * (float(save_s) + config.lead_s + config.margin_s) + MINUTE_S


def _homes(demand: Demand) -> list[int | None]:
    """One for each VM."""
    return [*demand.homes, *[None] * (demand.need.count - len(demand.homes))]


def _disk_mib(demand: Demand, row: int, home: int | None) -> float:
    """What a VM takes of a host's disk beyond what it has there, by the time that it is saved."""
    size = demand.job.size
    if row != home:
        return size.disk_mib + size.memory_mib + demand.waiting.snapshots_mib
    return 0 if demand.waiting.suspended else size.memory_mib


def _quota_left(cluster: Cluster, active: Sequence[Active]) -> Floats:
    """Of each quota, once other jobs have made way. Their disks stay."""
    left = cluster.quotas.capacity.copy()
    left[DISK] = cluster.quotas.timeline.free[DISK]
    for each in active:
        if scopes := cluster.quotas.of(each.job):
            size = without_disk(cluster.inventory.vector(each.job.size))
            left[:, scopes] -= cluster.inventory.total(size, len(each.hosts))[:, None]
    return left


def _in_order(members: Sequence[Waiting], active: Sequence[Active]) -> list[Waiting]:
    """By an admin's priority, then by how many seats the job's user would have, then by age."""
    seats = Counter(each.job.user for each in active for _ in each.hosts)
    turns = {}
    for each in sorted(members, key=lambda each: (-each.job.priority, each.job.id)):
        seats[each.job.user] += each.count
        turns[each.job.id] = (-each.job.priority, seats[each.job.user], each.job.id)
    return sorted(members, key=lambda each: turns[each.job.id])
