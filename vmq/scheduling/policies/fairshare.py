"""Fair share: past use, which decays with a half-life, compared with shares."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vmq.model.jobs import Quota
from vmq.scheduling.config import DEFAULT_DEVICE_WEIGHT, Config
from vmq.scheduling.decisions import FairShareUsage
from vmq.scheduling.snapshot import OWNER, Active, Indexed, Job, Snapshot, Usage, indexed
from vmq.scheduling.snapshot.views import VmHosts


@dataclass(slots=True)
class UsageTotals:
    cpu_s: float = 0.0
    memory_mib_s: float = 0.0
    cpus: int = 0
    memory_mib: int = 0
    """What is held now."""

    def add(self, other: "UsageTotals") -> None:
        self.cpu_s += other.cpu_s
        self.memory_mib_s += other.memory_mib_s
        self.cpus += other.cpus
        self.memory_mib += other.memory_mib

    def part_of(self, whole: "UsageTotals") -> float:
        """vCPUs and memory count alike."""
        pairs = ((self.cpu_s, whole.cpu_s), (self.memory_mib_s, whole.memory_mib_s))
        parts = [part / total for part, total in pairs if total]
        return sum(parts) / len(parts) if parts else 0.0


def charge(
    use: Usage | None, job: Job, count: int, start: float, end: float, config: Config
) -> Usage:
    """Add the time that `count` of a job's VMs spent on hosts."""
    use = use or Usage(job.project, job.user, 0.0, 0.0, end)
    as_of = max(use.as_of, end)
    kept = _decay(as_of - use.as_of, config)
    vm_s = count * _charged_s(job, end - start, config) * _decay(as_of - end, config)
    return Usage(
        job.project,
        job.user,
        use.cpu_s * kept + (job.size.cpus + _cpus_for_devices(job, config)) * vm_s,
        use.memory_mib_s * kept + job.size.memory_mib * vm_s,
        as_of,
    )


def _decay(age_s: float, config: Config) -> float:
    return math.exp2(-max(age_s, 0) / config.half_life_s)


def _charged_s(job: Job, length_s: float, config: Config) -> float:
    """The decayed length of an interval that has just ended. Private jobs are not charged."""
    if job.quota is Quota.PRIVATE or length_s <= 0:
        return 0.0
    mean_life_s = config.half_life_s / math.log(2)
    return _premium(job, config) * -math.expm1(-length_s / mean_life_s) * mean_life_s


def _premium(job: Job, config: Config) -> float:
    return config.premium if job.is_privileged else 1


def _cpus_for_devices(job: Job, config: Config) -> float:
    if not job.size.extras:
        return 0
    weights, devices = config.device_weights, job.size.devices.items()
    return sum(n * weights.get(kind, DEFAULT_DEVICE_WEIGHT) for kind, n in devices)


def totals_by_user(snapshot: Snapshot, now: float) -> dict[str, dict[str, UsageTotals]]:
    """By project and user, with the running jobs counted up to now."""
    config = snapshot.config
    by_project: dict[str, dict[str, UsageTotals]] = defaultdict(lambda: defaultdict(UsageTotals))
    for use in snapshot.uses:
        kept = _decay(now - use.as_of, config)
        by_project[use.project][use.user].add(
            UsageTotals(use.cpu_s * kept, use.memory_mib_s * kept)
        )
    if active := indexed(snapshot.active):
        for job, totals in _running_totals(active, now, config):
            by_project[job.project][job.user].add(totals)
    return by_project


def _running_totals(
    active: Indexed[Active], now: float, config: Config
) -> Iterator[tuple[Job, UsageTotals]]:
    """The sums of the jobs that are charged alike, each with one of those jobs."""
    labels, members = active.groups(*OWNER, "job.quota", "job.size.extras", "job.is_privileged")
    vms = active.view(VmHosts.of).counts
    cpus, memory_mib = (vms * active.column(f"job.size.{name}") for name in ("cpus", "memory_mib"))
    mean_life_s = config.half_life_s / math.log(2)
    lives = -np.expm1(np.minimum(active.column("since") - now, 0) / mean_life_s)
    amounts = (vms * lives, cpus * lives, memory_mib * lives, cpus, memory_mib)
    sums = (np.bincount(labels, each).tolist() for each in amounts)
    for member, vm_lives, cpu_lives, mib_lives, held_cpus, held_mib in zip(
        members, *sums, strict=True
    ):
        if (job := member.job).quota is Quota.SHARED:
            life_s = mean_life_s * _premium(job, config)
            cpu_s = (cpu_lives + vm_lives * _cpus_for_devices(job, config)) * life_s
            yield job, UsageTotals(cpu_s, mib_lives * life_s, int(held_cpus), int(held_mib))


def summed(parts: dict[str, UsageTotals]) -> UsageTotals:
    whole = UsageTotals()
    for part in parts.values():
        whole.add(part)
    return whole


def usages(snapshot: Snapshot, now: float) -> list[FairShareUsage]:
    """Each project, followed by its users, who have equal shares of it."""
    by_user = totals_by_user(snapshot, now)
    for waiting in indexed(snapshot.waiting).groups(*OWNER)[1]:
        by_user[waiting.job.project].setdefault(waiting.job.user, UsageTotals())
    by_project = {project: summed(by_user[project]) for project in sorted(snapshot.projects)}
    cluster = summed(by_project)
    shares = sum(terms.share for terms in snapshot.projects.values())
    rows = []
    for project, totals in by_project.items():
        users = by_user[project]
        rows.append(
            _fair_share_usage(
                project, None, snapshot.projects[project].share / shares, totals, cluster
            )
        )
        rows += [
            _fair_share_usage(project, user, 1 / len(users), users[user], totals)
            for user in sorted(users)
        ]
    return rows


def _fair_share_usage(
    project: str, user: str | None, share: float, totals: UsageTotals, whole: UsageTotals
) -> FairShareUsage:
    used = totals.part_of(whole)
    return FairShareUsage(
        project, user, share, totals.cpu_s, totals.memory_mib_s, used, math.exp2(-used / share)
    )
