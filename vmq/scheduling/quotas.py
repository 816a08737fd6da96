"""The limits that span hosts: caps, private quotas, the shared quota and pools.

Each is a row of a timeline of its own, so that it is booked ahead just as a host is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from vmq.model.jobs import Quota
from vmq.scheduling.arrays import CPUS, MEMORY, Floats, Ints, Need, Rows
from vmq.scheduling.snapshot import Job, Snapshot
from vmq.scheduling.table import HostTable
from vmq.scheduling.timeline import Timeline


class Kind(Enum):
    CAP = auto()
    PRIVATE = auto()
    SHARED = auto()
    POOL = auto()


@dataclass(frozen=True, slots=True)
class Account:
    kind: Kind
    project: str | None = None

    def __str__(self) -> str:
        return {
            Kind.CAP: f"the cap of project {self.project}",
            Kind.PRIVATE: f"the private quota of project {self.project}",
            Kind.SHARED: "the shared quota",
            Kind.POOL: "the cluster's pool",
        }[self.kind]


class Quotas:
    """Only the accounts that can ever bind are kept, so a cluster without any pays nothing."""

    def __init__(self, snapshot: Snapshot, table: HostTable, now: float, *, ever: bool = False):
        """With `ever`, the shared quota is what it would be if every host were working."""
        self._table = table
        limits = _limits(snapshot, table, ever)
        self.accounts = list(limits)
        self._row_of = {account: row for row, account in enumerate(self.accounts)}
        self._shared = self._row_of.get(Account(Kind.SHARED)) if limits else None
        self._of: dict[tuple[str, Quota, bool], Rows] = {}
        self.capacity = np.full((len(table.capacity), len(limits)), np.inf)
        for row, limit in enumerate(limits.values()):
            self.capacity[: len(limit), row] = limit
        self.timeline = Timeline(self.capacity, now)

    def of(self, job: Job) -> Rows:
        """The accounts that a job draws on, its project's own first."""
        if not self.accounts:
            return []
        key = (job.project, job.quota, bool(job.size.extras))
        if key not in self._of:
            private = job.quota is Quota.PRIVATE
            wanted = [
                Account(Kind.PRIVATE, job.project) if private else None,
                Account(Kind.CAP, job.project),
                None if private else Account(Kind.SHARED),
                Account(Kind.POOL) if job.size.extras else None,
            ]
            self._of[key] = [self._row_of[account] for account in wanted if account in self._row_of]
        return self._of[key]

    def cap_of(self, project: str) -> int | None:
        return self._row_of.get(Account(Kind.CAP, project))

    def charged(self, job: Job, hosts: Rows) -> Rows:
        """An entry for each VM and account. The shared quota knows only the working hosts."""
        return [
            account
            for account in self.of(job)
            for host in hosts
            if account != self._shared or self._table.working[host]
        ]

    def load(
        self, jobs: Sequence[Job], owners: Ints, hosts: Ints, sizes: Floats, ends: Floats
    ) -> None:
        """Enter running VMs in bulk. `owners` gives each one's place in `jobs`."""
        drawn = [self.of(job) for job in jobs]
        for nth in range(max(map(len, drawn), default=1)):
            rows = np.array([some[nth] if nth < len(some) else -1 for some in drawn], np.intp)
            rows = rows[owners]
            counted = (rows >= 0) & ((rows != self._shared) | self._table.working[hosts])
            self.timeline.load(rows[counted], sizes.compress(counted, axis=1), ends[counted])

    def short_of(self, job: Job, total: Floats, until: float) -> int | None:
        """The first account that cannot give `total` from now on."""
        timeline = self.timeline
        for row in self.of(job):
            if _exceeds(total, timeline.free[:, row]):
                return row
            if row in timeline.booked and row in timeline.barred(total, until):
                return row
        return None

    def own_obstacle(self, job: Job, total: Floats) -> int | None:
        """An account of the job's own project that is too full, or any that is too small."""
        for row in self.of(job):
            left = self.timeline.free if self.accounts[row].project else self.capacity
            if _exceeds(total, left[:, row]):
                return row
        return None

    def allow(self, job: Job, total: Floats, until: float, yields_at: float) -> bool:
        """Whether a job may start that will make way for any promise after `yields_at`."""
        need = self._need(job, total)
        room = self.timeline.room(need, until, yielding_from=np.full(len(need.limit), yields_at))
        return bool(room.sum() >= need.count)

    def earliest(self, job: Job, total: Floats, length_s: float, after: float) -> float:
        if not self.of(job):
            return after
        return self.timeline.steps.earliest(self._need(job, total), length_s, after)[0]

    def _need(self, job: Job, total: Floats) -> Need:
        limit = np.zeros(len(self.accounts))
        limit[self.of(job)] = 1
        return Need(total, len(self.of(job)), limit)


def _exceeds(total: Floats, left: Floats) -> bool:
    pairs = zip(total.tolist(), left.tolist(), strict=True)
    return any(amount > free and amount > 0 for amount, free in pairs)


def guaranteed(snapshot: Snapshot) -> tuple[int, int]:
    """The vCPUs and the MiB of all private quotas."""
    projects = snapshot.projects.values()
    return sum(t.private_cpus for t in projects), sum(t.private_memory_mib for t in projects)


def _limits(snapshot: Snapshot, table: HostTable, ever: bool) -> dict[Account, list[float]]:
    limits: dict[Account, list[float]] = {}
    for project, terms in snapshot.projects.items():
        caps = (terms.max_cpus, terms.max_memory_mib, terms.max_disk_mib)
        if caps != (None, None, None):
            limits[Account(Kind.CAP, project)] = [math.inf if cap is None else cap for cap in caps]
        if terms.private_cpus or terms.private_memory_mib:
            limits[Account(Kind.PRIVATE, project)] = [terms.private_cpus, terms.private_memory_mib]
    cpus, memory_mib = guaranteed(snapshot)
    if cpus or memory_mib:
        whole = table.capacity.compress(table.working | ever, axis=1).sum(axis=1)
        limits[Account(Kind.SHARED)] = [
            max(0, whole[CPUS] - cpus),
            max(0, whole[MEMORY] - memory_mib),
        ]
    if pools := snapshot.config.pools:
        extras = [pools.get(name, math.inf) for name in table.extras]
        limits[Account(Kind.POOL)] = [math.inf, math.inf, math.inf, *extras]
    return limits
