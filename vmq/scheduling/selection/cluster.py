"""The cluster during one pass: finds and allocates room on the timelines of hosts and quotas."""

import math
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY, Floats, Rows
from vmq.scheduling.capacity.inventory import inventory_of
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.selection import in_use
from vmq.scheduling.selection.costs import Costs
from vmq.scheduling.selection.demand import Demand, demand_of, disk_only, without_disk
from vmq.scheduling.selection.firm_room import FirmRoom
from vmq.scheduling.selection.occurrences import Occurrence, next_occurrences
from vmq.scheduling.snapshot import (
    Active,
    Indexed,
    Job,
    Phase,
    Slot,
    Snapshot,
    Waiting,
    indexed,
    maintenance_ends,
)

_MIN_OVERRUN_S = 1.0
_MAX_CACHED_DEMANDS = 1024


@dataclass(frozen=True, slots=True)
class Allocation:
    """Hosts for a job over a span of time, which begins now or later."""

    demand: Demand
    rows: Rows
    begin: float
    """When the order to start is given."""

    @property
    def end(self) -> float:
        return self.begin + self.demand.length_s


class Cluster:
    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self.snapshot, self.now, self.config = snapshot, now, snapshot.config
        self.inventory = inventory_of(snapshot)
        self.timeline = Timeline(self.inventory.capacity, now)
        self.quotas = Quotas(snapshot, self.inventory, now)
        self.costs = Costs(self.inventory, self.timeline, self.config)
        self.soon = now + max(self.config.margin_s, _MIN_OVERRUN_S)
        """When a job that has overrun its end is assumed to end."""
        self.has_reservations = bool(snapshot.maintenance)
        self.calls_site_code = bool(self.config.site_filters or self.config.site_costs)
        self.maintenance_ends = maintenance_ends(snapshot.maintenance, now)
        self.slots: dict[int, Allocation] = {}
        """The allocations that begin later, by job."""
        self._demands: dict[int, Demand] = {}
        self.occurrences = next_occurrences(snapshot, self.inventory, now)
        active = indexed(snapshot.active)
        self.active_members = active.where("job.reservation")
        in_use.load_active(active, self.ends_of(active), self.inventory, self.timeline, self.quotas)
        in_use.load_holdings(indexed(snapshot.holdings), self.inventory, self.timeline, self.quotas)
        in_use.load_elsewhere(snapshot, self.inventory, self.quotas)
        for work in snapshot.maintenance:
            for row in self.inventory.rows([work.host]):
                self.timeline.hold(
                    [row], self.maintenance_size(row), work.start, work.end, reserved=True
                )
        self.idle_cpus = self._count_idle_cpus()
        """The sum over working hosts, which cheaply rules out most jobs that do not fit."""

    def _count_idle_cpus(self) -> float:
        return float(np.maximum(self.timeline.free[CPUS], 0.0) @ self.inventory.working)

    def ends_of(self, active: Indexed[Active]) -> Floats:
        """`end_of` for each."""
        ends = active.column("ends_at")
        if shutdown_s := self.config.shutdown_s:
            ends = np.where(active.column("is_leaving"), ends, ends + shutdown_s)
        ends = np.where(ends > self.now, ends, self.soon)
        if self.active_members:
            for index in active.column("job.is_member").nonzero()[0].tolist():
                ends[index] = self.end_of(active[index])
        return ends

    def end_of(self, active: Active) -> float:
        end = active.ends_at + (0 if active.phase is Phase.LEAVING else self.config.shutdown_s)
        if active.job.reservation and active.phase is not Phase.LEAVING:
            occurrence = self.open_occurrence(active.job)
            end = min(end, occurrence.freed_at) if occurrence else self.now
        return end if end > self.now else self.soon

    def open_occurrence(self, member: Job) -> Occurrence | None:
        occurrence = self.occurrences.get(member.reservation_key)
        return occurrence if occurrence and occurrence.begin <= self.now else None

    @cached_property
    def firm(self) -> FirmRoom:
        return FirmRoom(self.snapshot, self.inventory, self.quotas, self.now, self.end_of)

    def avoids_seats(self, job: Job) -> bool:
        return bool(self.occurrences) and job.is_firm

    def beside_seats(self, demand: Demand) -> Demand:
        """Restrict a job that starts now to the room that no standing reservation will need."""
        if not self.avoids_seats(demand.job):
            return demand
        return demand.within(self.firm.room(demand, self.now, self.now + demand.length_s))

    def maintenance_size(self, row: int) -> Floats:
        """What maintenance takes of a host. Disks may stay."""
        size = np.zeros(len(self.inventory.capacity))
        size[:DISK] = self.inventory.capacity[:DISK, row]
        return size

    def demand(self, waiting: Waiting) -> Demand:
        if not (self.calls_site_code or waiting.job.reservation):
            return demand_of(self.inventory, waiting, self.config)
        # A pass asks about a job several times, and a site's filters and costs may be slow.
        demand = self._demands.get(waiting.job.id)
        if demand is None or demand.waiting is not waiting:
            if len(self._demands) >= _MAX_CACHED_DEMANDS:
                self._demands.clear()
            demand = self._demands[waiting.job.id] = demand_of(self.inventory, waiting, self.config)
            if occurrence := self.occurrences.get(waiting.job.reservation_key):
                demand.length_s = min(demand.length_s, occurrence.freed_at - occurrence.begin)
        return demand

    def total(self, demand: Demand) -> Floats:
        """What the job adds to its quotas. A disk that exists is counted there already."""
        size = without_disk(demand.need.size) if demand.homes else demand.need.size
        return size if demand.need.count == 1 else self.inventory.total(size, demand.need.count)

    def exceeded_quota(self, demand: Demand, until: float | None = None) -> int | None:
        if not self.quotas.of(demand.job):
            return None
        until = self.now + demand.length_s if until is None else until
        scope = self.quotas.first_exceeded(demand.job, self.total(demand), until)
        if scope is None and until > self.now and self.avoids_seats(demand.job):
            return self.firm.short_quota(demand.job, demand.need.count, self.now, until)
        return scope

    def fit_now(self, demand: Demand) -> Allocation | None:
        """Hosts on which the job can run its whole time. Quotas are the caller's to check."""
        need, until = demand.need, self.now + demand.length_s
        if need.count * demand.job.size.cpus > self.idle_cpus:
            return None
        if self.occurrences and demand.job.is_firm:
            demand = self.beside_seats(demand)
            need = demand.need
        if need.count == 1 and not demand.homes and need.limit is demand.match.limit:
            row = self.costs.best(demand, until)
            return None if row is None else Allocation(demand, [row], self.now)
        return self.pick_now(demand, self.timeline.room(need, until))

    def pick_now(self, demand: Demand, room: Floats) -> Allocation | None:
        if room.sum() < demand.need.count:
            return None
        return Allocation(demand, self.costs.pick(demand, room), self.now)

    def earliest(
        self, demand: Demand, after: float, *, prefer_busy: bool = False
    ) -> Allocation | None:
        """The first allocation that hosts and quotas allow.

        With `prefer_busy`, a later start goes to the hosts that are the busiest now, which leaves
        the idle ones for backfilling.
        """
        if demand.match.max_vms < demand.need.count:
            return None
        total = self.total(demand)
        while after < math.inf:
            begin, room = self.timeline.profile.earliest(demand.need, demand.length_s, after)
            if begin == math.inf:
                break
            after = self.quotas.earliest(demand.job, total, demand.length_s, begin)
            if after == begin and self.avoids_seats(demand.job):
                end = begin + demand.length_s
                room = np.minimum(room, self.firm.room(demand, begin, end))
                if not self.firm.allows(demand.within(room), begin, end):
                    after = self._next_chance(demand, begin)
            if after == begin:
                busy_first = self.timeline.free[CPUS] if prefer_busy and begin > self.now else None
                return Allocation(demand, self.costs.pick(demand, room, busy_first), begin)
        return None

    def _next_chance(self, demand: Demand, failed_at: float) -> float:
        """If each timeline alone had room, on different hosts, one of them must change first."""
        if (after := self.firm.earliest(demand, failed_at)) > failed_at:
            return after
        firm = self.firm.hosts_until(failed_at + demand.length_s)
        changes = np.append(self.timeline.profile.ends, firm.profile.ends)
        return float(changes[changes > failed_at].min())

    def take(self, allocation: Allocation) -> None:
        job, begin, end = allocation.demand.job, allocation.begin, allocation.end
        reserved = begin > self.now and job.promised
        self.has_reservations |= reserved
        for timeline, rows, size in self._parts(allocation):
            timeline.hold(rows, size, begin, end, reserved=reserved)
        if self.occurrences and job.is_firm:
            self.firm.hold(job, allocation.rows, begin, end)
        if begin > self.now:
            self.slots[job.id] = allocation
            return
        if len(allocation.rows) == 1 and self.timeline.free[CPUS, allocation.rows[0]] >= 0:
            self.idle_cpus -= job.size.cpus
        else:
            self.idle_cpus = self._count_idle_cpus()

    def release(self, allocation: Allocation) -> None:
        self.slots.pop(allocation.demand.job.id, None)
        for timeline, rows, size in self._parts(allocation):
            timeline.release(rows, size, allocation.begin, allocation.end)
        if self.avoids_seats(job := allocation.demand.job):
            self.firm.hold(job, allocation.rows, allocation.begin, allocation.end, sign=-1)
        if allocation.begin <= self.now:
            self.idle_cpus = self._count_idle_cpus()

    def _parts(self, allocation: Allocation) -> list[tuple[Timeline, Rows, Floats]]:
        demand, rows = allocation.demand, allocation.rows
        size, parts = demand.need.size, []
        if demand.homes:
            moved = [row for row, home in zip(rows, demand.homes, strict=False) if row != home]
            parts.append((self.timeline, moved, disk_only(size, size[DISK])))
            size = without_disk(size)
        parts.append((self.timeline, rows, size))
        if self.quotas.scopes:
            parts.append((self.quotas.timeline, self.quotas.charged(demand.job, rows), size))
        return parts

    def trial(self) -> "Cluster":
        """A copy on which to vacate jobs and then ask for the `earliest` room."""
        other = copy(self)
        other.timeline, other.quotas = self.timeline.copy(), copy(self.quotas)
        other.quotas.timeline = self.quotas.timeline.copy()
        return other

    def vacate(self, active: Active, at: float) -> None:
        """Free a running job's hosts and quotas from `at`, by when it will be suspended."""
        self._release(active, at, 1)

    def undo_vacate(self, active: Active, at: float) -> None:
        self._release(active, at, -1)

    def _release(self, active: Active, at: float, sign: int) -> None:
        rows, end = self.inventory.rows(active.hosts), self.end_of(active)
        size = sign * without_disk(self.inventory.vector(active.job.size))
        self.timeline.release(rows, size, at, end)
        self.quotas.timeline.release(self.quotas.charged(active.job, rows), size, at, end)

    def keep_disk_for_saving(self, active: Active) -> None:
        size = self.inventory.vector(active.job.size)
        self.timeline.hold(
            self.inventory.rows(active.hosts), disk_only(size, size[MEMORY]), self.now, np.inf
        )

    def slot_of(self, allocation: Allocation) -> Slot:
        return Slot(self.inventory.names_of(allocation.rows), allocation.begin + self.config.lead_s)

    def allocation_of(self, demand: Demand) -> Allocation | None:
        """The job's slot from an earlier pass, unless its hosts can no longer run the job."""
        slot = demand.waiting.slot
        if slot is None:
            return None
        rows = self.inventory.rows(slot.hosts)
        if len(rows) != demand.need.count:
            return None
        limit = demand.need.limit
        if np.count_nonzero(np.bincount(rows, minlength=len(limit)) > limit):
            return None
        return Allocation(demand, rows, max(slot.start - self.config.lead_s, self.now))
