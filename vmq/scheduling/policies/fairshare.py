"""Fair share: past use, which decays with a half-life, compared with shares."""

import math
from collections import defaultdict
from dataclasses import dataclass

from vmq.model.jobs import Quota
from vmq.scheduling.config import DEFAULT_DEVICE_WEIGHT, Config
from vmq.scheduling.decisions import FairShareUsage
from vmq.scheduling.snapshot import Job, Snapshot, Usage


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
        use.cpu_s * kept + _charged_cpus(job, config) * vm_s,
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
    factor = config.premium if job.is_privileged else 1
    return factor * -math.expm1(-length_s / mean_life_s) * mean_life_s


def _charged_cpus(job: Job, config: Config) -> float:
    if not job.size.extras:
        return job.size.cpus
    weights, devices = config.device_weights, job.size.devices.items()
    return job.size.cpus + sum(n * weights.get(kind, DEFAULT_DEVICE_WEIGHT) for kind, n in devices)


def totals_by_user(snapshot: Snapshot, now: float) -> dict[str, dict[str, UsageTotals]]:
    """By project and user, with the running jobs counted up to now."""
    config = snapshot.config
    by_project: dict[str, dict[str, UsageTotals]] = defaultdict(lambda: defaultdict(UsageTotals))
    for use in snapshot.uses:
        kept = _decay(now - use.as_of, config)
        by_project[use.project][use.user].add(
            UsageTotals(use.cpu_s * kept, use.memory_mib_s * kept)
        )
    for active in snapshot.active:
        job, count = active.job, len(active.hosts)
        if job.quota is Quota.SHARED:
            totals = by_project[job.project][job.user]
            cpus, memory_mib = count * job.size.cpus, count * job.size.memory_mib
            length_s = _charged_s(job, now - active.since, config)
            totals.cpu_s += count * _charged_cpus(job, config) * length_s
            totals.memory_mib_s += memory_mib * length_s
            totals.cpus += cpus
            totals.memory_mib += memory_mib
    return by_project


def summed(parts: dict[str, UsageTotals]) -> UsageTotals:
    whole = UsageTotals()
    for part in parts.values():
        whole.add(part)
    return whole


def usages(snapshot: Snapshot, now: float) -> list[FairShareUsage]:
    """Each project, followed by its users, who have equal shares of it."""
    by_user = totals_by_user(snapshot, now)
    for waiting in snapshot.waiting:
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
