"""The limits that span hosts: caps, private quotas, the shared quota and pools.

Each is a row of a timeline of its own, so that it is allocated ahead just as a host is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from vmq.model.jobs import Quota
from vmq.model.resources import extras_of
from vmq.scheduling.capacity.arrays import CPUS, MEMORY, Floats, Ints, Need, Rows
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.snapshot import Job, Snapshot


class QuotaKind(Enum):
    CAP = auto()
    PRIVATE = auto()
    SHARED = auto()
    POOL = auto()


@dataclass(frozen=True, slots=True)
class QuotaScope:
    kind: QuotaKind
    project: str | None = None

    def __str__(self) -> str:
        return {
            QuotaKind.CAP: f"the cap of project {self.project}",
            QuotaKind.PRIVATE: f"the private quota of project {self.project}",
            QuotaKind.SHARED: "the shared quota",
            QuotaKind.POOL: "the cluster's pool",
        }[self.kind]


class Quotas:
    """Only the quotas that can ever bind are kept, so a cluster without any pays nothing."""

    def __init__(
        self, snapshot: Snapshot, inventory: Inventory, now: float, *, all_hosts: bool = False
    ):
        """With `all_hosts`, the shared quota is what it would be if every host were working."""
        self._inventory = inventory
        limits = _limits(snapshot, inventory, all_hosts)
        self.scopes = list(limits)
        self._row_of = {scope: row for row, scope in enumerate(self.scopes)}
        self._shared = self._row_of.get(QuotaScope(QuotaKind.SHARED)) if limits else None
        self._of: dict[tuple[str, Quota, bool], Rows] = {}
        self.capacity = np.full((len(inventory.capacity), len(limits)), np.inf)
        for row, limit in enumerate(limits.values()):
            self.capacity[: len(limit), row] = limit
        self.timeline = Timeline(self.capacity, now)

    def of(self, job: Job) -> Rows:
        """The quotas that a job counts against, its project's own first."""
        if not self.scopes:
            return []
        key = (job.project, job.quota, bool(job.size.extras))
        if key not in self._of:
            private = job.quota is Quota.PRIVATE
            wanted = [
                QuotaScope(QuotaKind.PRIVATE, job.project) if private else None,
                QuotaScope(QuotaKind.CAP, job.project),
                None if private else QuotaScope(QuotaKind.SHARED),
                QuotaScope(QuotaKind.POOL) if job.size.extras else None,
            ]
            self._of[key] = [self._row_of[scope] for scope in wanted if scope in self._row_of]
        return self._of[key]

    def cap_of(self, project: str) -> int | None:
        return self._row_of.get(QuotaScope(QuotaKind.CAP, project))

    def charged(self, job: Job, hosts: Rows) -> Rows:
        """An entry for each VM and quota. The shared quota counts only the working hosts."""
        return [
            scope
            for scope in self.of(job)
            for host in hosts
            if scope != self._shared or self._inventory.working[host]
        ]

    def load(
        self, jobs: Sequence[Job], owners: Ints, hosts: Ints, sizes: Floats, ends: Floats
    ) -> None:
        """Enter running VMs in bulk. `owners` gives each VM's index in `jobs`."""
        drawn = [self.of(job) for job in jobs]
        for nth in range(max(map(len, drawn), default=1)):
            rows = np.array([some[nth] if nth < len(some) else -1 for some in drawn], np.intp)
            rows = rows[owners]
            counted = (rows >= 0) & ((rows != self._shared) | self._inventory.working[hosts])
            self.timeline.load(rows[counted], sizes.compress(counted, axis=1), ends[counted])

    def first_exceeded(self, job: Job, total: Floats, until: float) -> int | None:
        """The first quota that cannot give `total` from now on."""
        for row in self.of(job):
            if self.is_exceeded(row, total, until):
                return row
        return None

    def is_exceeded(self, row: int, total: Floats, until: float) -> bool:
        timeline = self.timeline
        return _exceeds(total, timeline.free[:, row]) or (
            row in timeline.booked and row in timeline.blocked_rows(total, until)
        )

    def own_shortage(self, job: Job, total: Floats) -> int | None:
        """A quota of the job's own project that is too full, or any quota that is too small."""
        for row in self.of(job):
            left = self.timeline.free if self.scopes[row].project else self.capacity
            if _exceeds(total, left[:, row]):
                return row
        return None

    def allow(self, job: Job, total: Floats, until: float, yields_at: float) -> bool:
        """Whether a job may start, if reservations that begin after `yields_at` can preempt it."""
        need = self._need(job, total)
        room = self.timeline.room(need, until, yielding_from=np.full(len(need.limit), yields_at))
        return bool(room.sum() >= need.count)

    def earliest(self, job: Job, total: Floats, length_s: float, after: float) -> float:
        if not self.of(job):
            return after
        return self.timeline.profile.earliest(self._need(job, total), length_s, after)[0]

    def _need(self, job: Job, total: Floats) -> Need:
        limit = np.zeros(len(self.scopes))
        limit[self.of(job)] = 1
        return Need(total, len(self.of(job)), limit)


def _exceeds(total: Floats, left: Floats) -> bool:
    pairs = zip(total.tolist(), left.tolist(), strict=True)
    return any(amount > free and amount > 0 for amount, free in pairs)


def guaranteed(snapshot: Snapshot) -> tuple[int, int]:
    """The vCPUs and the MiB of all private quotas."""
    projects = snapshot.projects.values()
    return sum(t.private_cpus for t in projects), sum(t.private_memory_mib for t in projects)


def _limits(
    snapshot: Snapshot, inventory: Inventory, all_hosts: bool
) -> dict[QuotaScope, list[float]]:
    limits: dict[QuotaScope, list[float]] = {}
    for project, terms in snapshot.projects.items():
        if terms.has_cap:
            allowed = dict(extras_of({}, terms.devices))
            caps = [terms.max_cpus, terms.max_memory_mib, terms.max_disk_mib]
            caps += map(allowed.get, inventory.extras)
            limits[QuotaScope(QuotaKind.CAP, project)] = [
                math.inf if cap is None else cap for cap in caps
            ]
        if terms.private_cpus or terms.private_memory_mib:
            limits[QuotaScope(QuotaKind.PRIVATE, project)] = [
                terms.private_cpus,
                terms.private_memory_mib,
            ]
    cpus, memory_mib = guaranteed(snapshot)
    if cpus or memory_mib:
        whole = inventory.capacity.compress(inventory.working | all_hosts, axis=1).sum(axis=1)
        limits[QuotaScope(QuotaKind.SHARED)] = [
            max(0, whole[CPUS] - cpus),
            max(0, whole[MEMORY] - memory_mib),
        ]
    if pools := snapshot.config.pools:
        extras = [pools.get(name, math.inf) for name in inventory.extras]
        limits[QuotaScope(QuotaKind.POOL)] = [math.inf, math.inf, math.inf, *extras]
    return limits
