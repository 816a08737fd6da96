"""The cluster during one pass: its two timelines, and the ways to find and take room on them."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from vmq.scheduling.arrays import CPUS, DISK, MEMORY, Floats, Rows
from vmq.scheduling.costs import Costs
from vmq.scheduling.demand import Demand, demand_of, disk_alone, without_disk
from vmq.scheduling.quotas import Quotas
from vmq.scheduling.snapshot import Active, Phase, Slot, Snapshot, Waiting
from vmq.scheduling.table import table_of
from vmq.scheduling.timeline import Timeline

_MIN_OVERRUN_S = 1.0


@dataclass(frozen=True, slots=True)
class Booking:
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
        self.table = table_of(snapshot)
        self.hosts = Timeline(self.table.capacity, now)
        self.quotas = Quotas(snapshot, self.table, now)
        self.costs = Costs(self.table, self.hosts, self.config)
        self.soon = now + max(self.config.margin_s, _MIN_OVERRUN_S)
        """When whatever is overdue is taken to end."""
        self.has_promises = bool(snapshot.maintenance)
        self._load_active()
        self._load_holdings()
        for project, size in snapshot.elsewhere.items():
            if (cap := self.quotas.cap_of(project)) is not None:
                self.quotas.timeline.hold([cap], self.table.matrix([size])[:, 0], now, np.inf)
        for work in snapshot.maintenance:
            for row in self.table.rows([work.host]):
                self.hosts.hold([row], self.whole(row), work.start, work.end, promised=True)
        self.idle_cpus = self._count_idle_cpus()
        """On the working hosts. It rules out most jobs that do not fit, with no look at a host."""

    def _count_idle_cpus(self) -> float:
        return float(np.maximum(self.hosts.free[CPUS], 0.0) @ self.table.working)

    def _load_active(self) -> None:
        active, table = self.snapshot.active, self.table
        jobs, hosts = [each.job for each in active], [each.hosts for each in active]
        rows = np.fromiter(map(table.row_of.get, chain.from_iterable(hosts), repeat(-1)), np.intp)
        owners = np.arange(len(active)).repeat(np.fromiter(map(len, hosts), np.intp))
        if rows.min(initial=0) < 0:
            owners, rows = owners[rows >= 0], rows[rows >= 0]
        sizes = table.matrix([job.size for job in jobs]).take(owners, axis=1)
        ends = np.fromiter(map(self.end_of, active), np.float64)[owners]
        self.hosts.load(rows, sizes, ends)
        if self.quotas.accounts:
            self.quotas.load(jobs, owners, rows, sizes, ends)

    def _load_holdings(self) -> None:
        row_of = self.table.row_of
        holdings = [each for each in self.snapshot.holdings if each.host in row_of]
        if not holdings:
            return
        sizes = self.table.matrix([each.size for each in holdings])
        rows = np.array([row_of[each.host] for each in holdings])
        self.hosts.load(rows, sizes, np.full(len(rows), np.inf))
        disk_mib: Counter[str] = Counter()
        for each in holdings:
            disk_mib[each.project] += each.size.disk_mib
        for project, amount in disk_mib.items():
            if (cap := self.quotas.cap_of(project)) is not None:
                self.quotas.timeline.hold([cap], disk_alone(sizes[:, 0], amount), self.now, np.inf)

    def end_of(self, active: Active) -> float:
        end = active.ends_at + (0 if active.phase is Phase.LEAVING else self.config.shutdown_s)
        return end if end > self.now else self.soon

    def whole(self, row: int) -> Floats:
        """What maintenance takes of a host. Disks may stay."""
        size = np.zeros(len(self.table.capacity))
        size[:DISK] = self.table.capacity[:DISK, row]
        return size

    def demand(self, waiting: Waiting) -> Demand:
        return demand_of(self.table, waiting, self.config)

    def total(self, demand: Demand) -> Floats:
        """What the job adds to its accounts, in which a disk that exists is counted already."""
        size = without_disk(demand.need.size) if demand.homes else demand.need.size
        return size if demand.need.count == 1 else size * demand.need.count

    def short_account(self, demand: Demand, until: float | None = None) -> int | None:
        if not self.quotas.of(demand.job):
            return None
        until = self.now + demand.length_s if until is None else until
        return self.quotas.short_of(demand.job, self.total(demand), until)

    def fit_now(self, demand: Demand) -> Booking | None:
        """Hosts on which the job can run its whole time. Quotas are the caller's to check."""
        need, until = demand.need, self.now + demand.length_s
        if need.count * demand.job.size.cpus > self.idle_cpus:
            return None
        if need.count == 1 and not demand.homes and need.limit is demand.match.limit:
            row = self.costs.best(demand, until)
            return None if row is None else Booking(demand, [row], self.now)
        return self.pick_now(demand, self.hosts.room(need, until))

    def pick_now(self, demand: Demand, room: Floats) -> Booking | None:
        if room.sum() < demand.need.count:
            return None
        return Booking(demand, self.costs.pick(demand, room), self.now)

    def earliest(self, demand: Demand, after: float, *, sparing: bool = False) -> Booking | None:
        """The first booking that hosts and quotas allow.

        If `sparing`, it goes to the hosts that are the busiest now, leaving idle ones to others.
        """
        if demand.match.most < demand.need.count:
            return None
        total = self.total(demand)
        while after < math.inf:
            begin, room = self.hosts.steps.earliest(demand.need, demand.length_s, after)
            if begin == math.inf:
                break
            after = self.quotas.earliest(demand.job, total, demand.length_s, begin)
            if after == begin:
                busy_first = self.hosts.free[CPUS] if sparing and begin > self.now else None
                return Booking(demand, self.costs.pick(demand, room, busy_first), begin)
        return None

    def take(self, booking: Booking) -> None:
        job, begin, end = booking.demand.job, booking.begin, booking.end
        promised = begin > self.now and job.promised
        self.has_promises |= promised
        for timeline, rows, size in self._parts(booking):
            timeline.hold(rows, size, begin, end, promised=promised)
        if begin > self.now:
            return
        if len(booking.rows) == 1 and self.hosts.free[CPUS, booking.rows[0]] >= 0:
            self.idle_cpus -= job.size.cpus
        else:
            self.idle_cpus = self._count_idle_cpus()

    def give_back(self, booking: Booking) -> None:
        for timeline, rows, size in self._parts(booking):
            timeline.release(rows, size, booking.begin, booking.end)
        if booking.begin <= self.now:
            self.idle_cpus = self._count_idle_cpus()

    def _parts(self, booking: Booking) -> list[tuple[Timeline, Rows, Floats]]:
        demand, rows = booking.demand, booking.rows
        size, parts = demand.need.size, []
        if demand.homes:
            moved = [row for row, home in zip(rows, demand.homes, strict=False) if row != home]
            parts.append((self.hosts, moved, disk_alone(size, size[DISK])))
            size = without_disk(size)
        parts.append((self.hosts, rows, size))
        if self.quotas.accounts:
            parts.append((self.quotas.timeline, self.quotas.charged(demand.job, rows), size))
        return parts

    def vacate(self, active: Active, at: float) -> None:
        """Take it that a running job is suspended by then."""
        self._release(active, at, 1)

    def reinstate(self, active: Active, at: float) -> None:
        self._release(active, at, -1)

    def _release(self, active: Active, at: float, sign: int) -> None:
        rows, end = self.table.rows(active.hosts), self.end_of(active)
        size = sign * without_disk(self.table.vector(active.job.size))
        self.hosts.release(rows, size, at, end)
        self.quotas.timeline.release(self.quotas.charged(active.job, rows), size, at, end)

    def keep_disk_for_saving(self, active: Active) -> None:
        size = self.table.vector(active.job.size)
        self.hosts.hold(
            self.table.rows(active.hosts), disk_alone(size, size[MEMORY]), self.now, np.inf
        )

    def slot_of(self, booking: Booking) -> Slot:
        return Slot(self.table.named(booking.rows), booking.begin + self.config.lead_s)

    def booking_of(self, demand: Demand) -> Booking | None:
        """The job's slot from an earlier pass, unless its hosts can no longer run the job."""
        slot = demand.waiting.slot
        if slot is None:
            return None
        rows = self.table.rows(slot.hosts)
        taken = np.bincount(rows, minlength=len(self.table.hosts)) if rows else 0
        if len(rows) != demand.need.count or (taken > demand.need.limit).any():
            return None
        return Booking(demand, rows, max(slot.start - self.config.lead_s, self.now))
