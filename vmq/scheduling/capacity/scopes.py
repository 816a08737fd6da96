"""Which quotas there are in a snapshot, and the limit of each for each resource."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from vmq.model.resources import extras_of
from vmq.scheduling.capacity.arrays import CPUS, MEMORY
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.snapshot import OWNER, Snapshot, indexed


class QuotaKind(Enum):
    USER = auto()
    USER_JOBS = auto()
    """A row of its own, since a job counts there once and not for each VM."""
    CAP = auto()
    PRIVATE = auto()
    SHARED = auto()
    POOL = auto()


@dataclass(frozen=True, slots=True)
class QuotaScope:
    kind: QuotaKind
    project: str | None = None
    user: str | None = None

    def __str__(self) -> str:
        return {
            QuotaKind.USER: f"the cap of user {self.user} in project {self.project}",
            QuotaKind.USER_JOBS: f"the cap on jobs of user {self.user} in {self.project}",
            QuotaKind.CAP: f"the cap of project {self.project}",
            QuotaKind.PRIVATE: f"the private quota of project {self.project}",
            QuotaKind.SHARED: "the shared quota",
            QuotaKind.POOL: "the cluster's pool",
        }[self.kind]


def guaranteed(snapshot: Snapshot) -> tuple[int, int]:
    """The vCPUs and the MiB of all private quotas."""
    projects = snapshot.projects.values()
    return sum(t.private_cpus for t in projects), sum(t.private_memory_mib for t in projects)


def projects_that_cap_users(snapshot: Snapshot) -> set[str]:
    by_default = {name for name, terms in snapshot.projects.items() if terms.has_user_cap}
    return by_default.union(snapshot.own_limits)


def user_limits(
    snapshot: Snapshot, inventory: Inventory, projects: set[str]
) -> Iterator[tuple[QuotaScope, list[float]]]:
    """Only users with jobs get rows, so a large class costs no more than those who are at work."""
    _, running = indexed(snapshot.active).groups(*OWNER)
    _, waiting = indexed(snapshot.waiting).groups(*OWNER)
    jobs = [*(each.job for each in running), *(each.job for each in waiting), snapshot.newcomer]
    owners = {(job.project, job.user) for job in jobs if job and job.project in projects}
    owners.update(owner for owner in snapshot.users_elsewhere if owner[0] in projects)
    defaults = {name: snapshot.projects[name].user_limits for name in projects}
    for project, user in sorted(owners):
        own = snapshot.own_limits.get(project, {}).get(user)
        limits = own.over(defaults[project]) if own else defaults[project]
        if limits.caps_resources and user:  # the seats of a standing reservation have no user
            caps = _caps(inventory, limits.max_cpus, limits.max_memory_mib, None, limits.devices)
            yield QuotaScope(QuotaKind.USER, project, user), caps
        if limits.max_jobs is not None and user:
            caps = [*[math.inf] * (len(inventory.capacity) - 1), limits.max_jobs]
            yield QuotaScope(QuotaKind.USER_JOBS, project, user), caps


def _caps(
    inventory: Inventory,
    cpus: int | None,
    memory_mib: int | None,
    disk_mib: int | None,
    devices: Mapping[str, int],
) -> list[float]:
    allowed = dict(extras_of({}, devices)) if devices else {}
    caps = (cpus, memory_mib, disk_mib, *map(allowed.get, inventory.extras))
    return [math.inf if cap is None else cap for cap in caps]


def project_limits(
    snapshot: Snapshot, inventory: Inventory, all_hosts: bool
) -> dict[QuotaScope, list[float]]:
    limits: dict[QuotaScope, list[float]] = {}
    for project, terms in snapshot.projects.items():
        if terms.has_cap:
            limits[QuotaScope(QuotaKind.CAP, project)] = _caps(
                inventory, terms.max_cpus, terms.max_memory_mib, terms.max_disk_mib, terms.devices
            )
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
