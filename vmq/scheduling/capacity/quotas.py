"""The limits that span hosts: projects' and users' caps, private and shared quotas, and pools.

Each is a row of a timeline of its own, so that it is allocated ahead just as a host is.
"""

import numpy as np

from vmq.model.jobs import Quota
from vmq.model.limits import Owner
from vmq.scheduling.capacity.arrays import Floats, Ints, Need, Rows
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.scopes import (
    QuotaKind,
    QuotaScope,
    project_limits,
    projects_that_cap_users,
    user_limits,
)
from vmq.scheduling.capacity.timeline import Timeline
from vmq.scheduling.snapshot import OWNER, Active, Indexed, Job, Snapshot


class Quotas:
    """Only the quotas that can ever bind are kept, so a cluster without any pays nothing."""

    def __init__(
        self, snapshot: Snapshot, inventory: Inventory, now: float, *, all_hosts: bool = False
    ):
        """With `all_hosts`, the shared quota is what it would be if every host were working."""
        self._inventory = inventory
        limits = project_limits(snapshot, inventory, all_hosts)
        self._capping_users = projects_that_cap_users(snapshot)
        if self._capping_users:
            limits.update(user_limits(snapshot, inventory, self._capping_users))
        self.scopes = list(limits)
        self._row_of = {scope: row for row, scope in enumerate(self.scopes)}
        self._shared = self._row_of.get(QuotaScope(QuotaKind.SHARED)) if limits else None
        self._per_job = {
            row for row, scope in enumerate(self.scopes) if scope.kind is QuotaKind.USER_JOBS
        }
        self._of: dict[tuple[str, Quota, bool, str | None], Rows] = {}
        self.capacity = np.full((len(inventory.capacity), len(limits)), np.inf)
        for row, limit in enumerate(limits.values()):
            self.capacity[: len(limit), row] = limit
        self.timeline = Timeline(self.capacity, now)

    def of(self, job: Job) -> Rows:
        """The quotas that a job counts against, its user's and its project's own first."""
        if not self.scopes:
            return []
        user = job.user if job.project in self._capping_users else None
        key = (job.project, job.quota, bool(job.size.extras), user)
        if key not in self._of:
            private = job.quota is Quota.PRIVATE
            wanted = [
                QuotaScope(QuotaKind.PRIVATE, job.project) if private else None,
                QuotaScope(QuotaKind.CAP, job.project),
                None if private else QuotaScope(QuotaKind.SHARED),
                QuotaScope(QuotaKind.POOL) if job.size.extras else None,
            ]
            rows = [self._row_of[scope] for scope in wanted if scope in self._row_of]
            self._of[key] = rows if user is None else self.of_user((job.project, user)) + rows
        return self._of[key]

    def of_user(self, owner: Owner) -> Rows:
        scopes = (QuotaScope(kind, *owner) for kind in (QuotaKind.USER, QuotaKind.USER_JOBS))
        return [self._row_of[scope] for scope in scopes if scope in self._row_of]

    def capped_user(self, job: Job) -> str | None:
        """The job's user, if the users of its project may differ in what is left to them."""
        return job.user if job.project in self._capping_users else None

    def cap_of(self, project: str) -> int | None:
        return self._row_of.get(QuotaScope(QuotaKind.CAP, project))

    def caps_of(self, owner: Owner) -> Rows:
        """The user's, and then the project's."""
        cap = self.cap_of(owner[0])
        return self.of_user(owner) + ([] if cap is None else [cap])

    def charged(self, job: Job, hosts: Rows) -> Rows:
        """An entry for each VM and quota. The shared quota counts only the working hosts."""
        return [
            scope
            for scope in self.of(job)
            for host in (hosts[:1] if scope in self._per_job else hosts)
            if scope != self._shared or self._inventory.working[host]
        ]

    def load(
        self, jobs: Indexed[Active], owners: Ints, hosts: Ints, sizes: Floats, ends: Floats
    ) -> None:
        """Enter running VMs in bulk. `owners` gives each VM's index in `jobs`."""
        labels, members = jobs.groups(*OWNER, "job.quota", "job.size.extras")
        drawn, labels = [self.of(each.job) for each in members], labels.take(owners)
        for nth in range(max(map(len, drawn), default=1)):
            rows = np.array([some[nth] if nth < len(some) else -1 for some in drawn], np.intp)
            rows = rows.take(labels)
            counted = (rows >= 0) & ((rows != self._shared) | self._inventory.working[hosts])
            if self._per_job:
                is_first_vm = np.diff(owners, prepend=-1) != 0
                counted &= is_first_vm | ~np.isin(rows, list(self._per_job))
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
        """A quota of the job's user or project that is too full, or any that is too small."""
        for row in self.of(job):
            left = self.timeline.free if self.scopes[row].project else self.capacity
            if _exceeds(total, left[:, row]):
                return row
        return None

    def allow(self, job: Job, total: Floats, until: float, yields_at: float) -> bool:
        """Whether a job may start, if reservations that begin after `yields_at` can preempt it."""
        need = self.need(job, total)
        room = self.timeline.room(need, until, yielding_from=np.full(len(need.limit), yields_at))
        return bool(room.sum() >= need.count)

    def earliest(self, job: Job, total: Floats, length_s: float, after: float) -> float:
        if not self.of(job):
            return after
        return self.timeline.profile.earliest(self.need(job, total), length_s, after)[0]

    def need(self, job: Job, total: Floats) -> Need:
        """`total`, once in each of the job's quotas."""
        limit = np.zeros(len(self.scopes))
        limit[self.of(job)] = 1
        return Need(total, len(self.of(job)), limit)


def _exceeds(total: Floats, left: Floats) -> bool:
    pairs = zip(total.tolist(), left.tolist(), strict=True)
    return any(amount > free and amount > 0 for amount, free in pairs)
