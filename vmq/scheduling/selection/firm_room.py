"""What is left for jobs that cannot be suspended, beside the seats of standing reservations.

Seats are not on a cluster's own timeline, so preemptible jobs use them freely, and a term's worth
of occurrences costs those jobs nothing. They are on this second timeline, together with all else
that never makes way. It is built only when a job that cannot be suspended asks for room.
"""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Need, Rows
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.occurrences import clearing_s, held_s, seats_by_row
from vmq.scheduling.snapshot import Active, Job, Snapshot, Standing


class FirmRoom:
    """Only vCPUs and memory count here."""

    def __init__(
        self,
        snapshot: Snapshot,
        inventory: Inventory,
        quotas: Quotas,
        now: float,
        end_of: Callable[[Active], float],
    ) -> None:
        self._inventory, self._quotas, self._now = inventory, quotas, now
        self._config = snapshot.config
        self.hosts = Timeline(inventory.capacity[:DISK], now)
        self.scopes = Timeline(quotas.capacity[:DISK], now)
        self.next_release = math.inf
        """When seats next come free."""
        self._next_occurrences_end = now
        for standing in snapshot.standing:
            self._load_seats(standing)
        self._seats_alone = self.hosts.copy(), self.scopes.copy()
        self._outlasts: dict[object, bool] = {}

        for active in snapshot.active:
            if active.job.is_firm:
                self.hold(active.job, inventory.rows(active.hosts), now, end_of(active))
        for work in snapshot.maintenance:
            for row in inventory.rows([work.host]):
                self.hosts.hold([row], inventory.capacity[:DISK, row], work.start, work.end)
        for project, size in snapshot.elsewhere.items():
            if (cap := quotas.cap_of(project)) is not None:
                self.scopes.hold([cap], inventory.vector(size)[:DISK], now, math.inf)

    def _load_seats(self, standing: Standing) -> None:
        inventory, starts = self._inventory, np.array(standing.starts)
        if not len(starts):
            return
        begins, size = starts - self._config.lead_s, inventory.vector(standing.size)[:DISK]
        following = np.append(begins[1:], np.inf)  # its own occurrences never overlap
        seats = seats_by_row(inventory, standing)
        clearing = clearing_s(inventory, self._config, standing.size.memory_mib, seats)
        for row in seats.nonzero()[0].tolist():
            ends = np.minimum(starts + standing.length_s + clearing[row], following)
            self.hosts.load_spans(row, size * seats[row], begins, ends)
        length_s = held_s(inventory, self._config, standing)
        ends = np.minimum(starts + length_s, following)
        self.next_release = ends[ends > self._now].min(initial=self.next_release)
        charged = self._quotas.charged(standing.seat, inventory.rows(standing.hosts))
        for scope, count in Counter(charged).items():
            self.scopes.load_spans(scope, size * count, begins, ends)
        if (start := standing.next_start(self._now)) is not None:
            self._next_occurrences_end = max(self._next_occurrences_end, start + length_s)

    def hold(self, job: Job, rows: Rows, begin: float, end: float, sign: int = 1) -> None:
        """With a `sign` of -1, give the hold back."""
        size = sign * self._inventory.vector(job.size)[:DISK]
        self.hosts.hold(rows, size, begin, end)
        self.scopes.hold(self._quotas.charged(job, rows), size, begin, end)

    def room(self, demand: Demand, begin: float, end: float) -> Floats:
        """How many of the job's VMs each host can take for a span."""
        return _need(demand).room(self.hosts.profile.lowest(begin, end))

    def allows(self, demand: Demand, begin: float, end: float) -> bool:
        count = demand.need.count
        has_hosts = bool(self.room(demand, begin, end).sum() >= count)
        return has_hosts and self.short_quota(demand.job, count, begin, end) is None

    def short_quota(self, job: Job, count: int, begin: float, end: float) -> int | None:
        if not (scopes := self._quotas.of(job)):
            return None
        total = self._inventory.vector(job.size)[:DISK] * count
        free = self.scopes.profile.lowest(begin, end)
        return next((scope for scope in scopes if (free[:, scope] < total).any()), None)

    def earliest(self, demand: Demand, after: float) -> float:
        """No start before this is possible. It is `after` only if both hosts and quotas allow."""
        return self._earliest(self.hosts, self.scopes, demand, after)

    def _earliest(self, hosts: Timeline, quotas: Timeline, demand: Demand, after: float) -> float:
        need = _need(demand)
        after = hosts.profile.earliest(need, demand.length_s, after)[0]
        if after == math.inf or not (scopes := self._quotas.of(demand.job)):
            return after
        limit = np.zeros(len(self._quotas.scopes))
        limit[scopes] = 1
        in_all = Need(need.size * need.count, len(scopes), limit)
        return quotas.profile.earliest(in_all, demand.length_s, after)[0]

    def outlasts_gaps(self, demand: Demand) -> bool:
        """Whether seats alone keep the job waiting beyond each reservation's next occurrence."""
        key = (demand.match, demand.need.count, demand.length_s, *self._quotas.of(demand.job))
        if key not in self._outlasts:
            begin = self._earliest(*self._seats_alone, demand, self._now)
            self._outlasts[key] = self._next_occurrences_end + 1 < begin < math.inf
        return self._outlasts[key]


def _need(demand: Demand) -> Need:
    return Need(demand.need.size[:DISK], demand.need.count, demand.need.limit)
