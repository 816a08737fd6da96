"""What is left for jobs that cannot be suspended, beside the seats of standing reservations.

Seats are not on a cluster's own timeline, so preemptible jobs use them freely, and a term's worth
of occurrences costs those jobs nothing. They are on this second timeline, together with all else
that never makes way. It is built only when a job that cannot be suspended asks for room.
"""

import math
from collections import Counter
from collections.abc import Callable
from itertools import islice

import numpy as np

from vmq.scheduling.capacity.arrays import DISK, Floats, Need, Rows
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.occurrences import clearing_s, held_s, seats_by_row
from vmq.scheduling.snapshot import Active, Job, Snapshot, Standing, indexed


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
        self._config, self._standing = snapshot.config, snapshot.standing
        self._hosts = Timeline(inventory.capacity[:DISK], now)
        self._scopes = Timeline(quotas.capacity[:DISK], now)
        self._seats_alone = self._hosts.copy(), self._scopes.copy()
        self._loaded_until = -math.inf
        self._outlasts: dict[object, bool] = {}

        releases: list[float] = []
        for standing in snapshot.standing:
            length_s = held_s(inventory, self._config, standing)
            ends = (start + length_s for start in standing.starts)
            releases += islice((end for end in ends if end > now), 1)
        self.next_release = min(releases, default=math.inf)
        """When seats next come free."""
        self._all_released_at = max(releases, default=now)

        for active in indexed(snapshot.active).where("job.is_firm"):
            self.hold(active.job, inventory.rows(active.hosts), now, end_of(active))
        for work in snapshot.maintenance:
            for row in inventory.rows([work.host]):
                self._hosts.hold([row], inventory.capacity[:DISK, row], work.start, work.end)
        for project, size in snapshot.elsewhere.items():
            if (cap := quotas.cap_of(project)) is not None:
                self._scopes.hold([cap], inventory.vector(size)[:DISK], now, math.inf)

    def hosts_until(self, end: float) -> Timeline:
        self._load_until(end)
        return self._hosts

    def scopes_until(self, end: float) -> Timeline:
        self._load_until(end)
        return self._scopes

    def _load_until(self, end: float) -> None:
        """Occurrences are entered only as far ahead as a job looks, which is seldom a term."""
        if end > self._loaded_until:
            end += end - self._now
            for standing in self._standing:
                self._load_seats(standing, self._loaded_until, end)
            self._loaded_until = end

    def _load_seats(self, standing: Standing, after: float, before: float) -> None:
        inventory, starts = self._inventory, np.array(standing.starts)
        begins = starts - self._config.lead_s
        following = np.append(begins[1:], np.inf)  # its own occurrences never overlap
        is_new = (after <= begins) & (begins < before)
        starts, begins, following = starts[is_new], begins[is_new], following[is_new]
        size, seats = inventory.vector(standing.size)[:DISK], seats_by_row(inventory, standing)
        clearing = clearing_s(inventory, self._config, standing.size.memory_mib, seats)
        for row in seats.nonzero()[0].tolist():
            ends = np.minimum(starts + standing.length_s + clearing[row], following)
            for hosts in (self._hosts, self._seats_alone[0]):
                hosts.load_spans(row, size * seats[row], begins, ends)
        ends = np.minimum(starts + held_s(inventory, self._config, standing), following)
        charged = self._quotas.charged(standing.seat, inventory.rows(standing.hosts))
        for scope, count in Counter(charged).items():
            for scopes in (self._scopes, self._seats_alone[1]):
                scopes.load_spans(scope, size * count, begins, ends)

    def hold(self, job: Job, rows: Rows, begin: float, end: float, sign: int = 1) -> None:
        """With a `sign` of -1, give the hold back."""
        size = sign * self._inventory.vector(job.size)[:DISK]
        self._hosts.hold(rows, size, begin, end)
        self._scopes.hold(self._quotas.charged(job, rows), size, begin, end)

    def room(self, demand: Demand, begin: float, end: float) -> Floats:
        """How many of the job's VMs each host can take for a span."""
        return _need(demand).room(self.hosts_until(end).profile.lowest(begin, end))

    def allows(self, demand: Demand, begin: float, end: float) -> bool:
        count = demand.need.count
        has_hosts = bool(self.room(demand, begin, end).sum() >= count)
        return has_hosts and self.short_quota(demand.job, count, begin, end) is None

    def short_quota(self, job: Job, count: int, begin: float, end: float) -> int | None:
        if not (scopes := self._quotas.of(job)):
            return None
        total = self._inventory.vector(job.size)[:DISK] * count
        free = self.scopes_until(end).profile.lowest(begin, end)
        return next((scope for scope in scopes if (free[:, scope] < total).any()), None)

    def earliest(self, demand: Demand, after: float) -> float:
        """No start before this is possible. It is `after` only if both hosts and quotas allow."""
        self._load_until(after + demand.length_s)
        return self._earliest(self._hosts, self._scopes, demand, after)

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
            last = self._all_released_at + 1
            self._load_until(last + demand.length_s)
            begin = self._earliest(*self._seats_alone, demand, self._now)
            self._outlasts[key] = last < begin < math.inf
        return self._outlasts[key]


def _need(demand: Demand) -> Need:
    return Need(demand.need.size[:DISK], demand.need.count, demand.need.limit)
