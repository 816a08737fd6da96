"""Puts a workload on a cluster: the hosts, projects and settings of one simulation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from vmq.model.errors import Invalid
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.config import Config
from vmq.scheduling.snapshot import Host
from vmq.simulation.workload import MAX_HOSTS, Request, Workload, covering

UNLIMITED_DISK_MIB = 2**44
_EVERYONE = ""
_GUESSED_LOAD = 0.8


@dataclass(frozen=True, kw_only=True)
class Options:
    """An option that is None takes its value from the workload."""

    hosts: int | None = None
    host_cpus: int | None = None
    host_memory_mib: int | None = None
    host_disk_mib: int | None = None
    save_mib_s: float = 50.0
    restore_mib_s: float = 50.0
    send_images: bool = False
    """If not, every host has every image."""
    fair_share: bool = False
    """If not, priority is by arrival."""
    projects: Mapping[str, Terms] = field(default_factory=dict)
    """Terms for some of the workload's projects. Giving any turns fair share on."""
    ttl_s: float = math.inf
    config: Config = field(default_factory=Config)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    requests: Sequence[Request]
    """In order of arrival."""
    hosts: tuple[Host, ...]
    projects: Mapping[str, Terms]
    config: Config
    notes: Sequence[str] = ()

    def under(self, policy: str) -> "Scenario":
        return replace(self, config=replace(self.config, policy=policy))


def scenario_of(workload: Workload, options: Options) -> Scenario:
    requests = [_adjusted(request, options) for request in workload.requests]
    requests.sort(key=lambda request: request.job.submitted_at)
    projects = dict.fromkeys((request.job.project for request in requests), Terms())
    if unknown := options.projects.keys() - projects.keys():
        some = ", ".join(map(repr, sorted(projects)[:10]))
        raise Invalid(f"the workload has no project {min(unknown)!r}; it has {some}")
    for name, terms in options.projects.items():
        projects[name] = replace(
            terms, max_cpus=terms.max_cpus and terms.max_cpus * workload.cpu_parts
        )

    notes = list(workload.notes)
    if not workload.hosts and None in (options.hosts, options.host_cpus, options.host_memory_mib):
        notes.append(
            "the file names no hosts, so they are sized to the jobs; "
            "set them with --hosts, --host-cpus and --host-memory"
        )
    hosts = tuple(
        Host(
            name=f"h{number}",
            size=size,
            save_mib_s=options.save_mib_s,
            restore_mib_s=options.restore_mib_s,
        )
        for number, size in enumerate(_sizes(workload, requests, options), 1)
    )
    return Scenario(
        requests=requests, hosts=hosts, projects=projects, config=options.config, notes=notes
    )


def _adjusted(request: Request, options: Options) -> Request:
    job = request.job
    if job.image is not None and not options.send_images:
        job = replace(job, image=None, image_mib=0)
    if not (options.fair_share or options.projects or job.project == job.user == _EVERYONE):
        job = replace(job, project=_EVERYONE, user=_EVERYONE)
    ttl_s = options.ttl_s
    return Request(job, request.count, min(request.time_s, ttl_s), min(request.run_s, ttl_s))


def _sizes(workload: Workload, requests: Sequence[Request], options: Options) -> list[Resources]:
    def resized(size: Resources) -> Resources:
        return Resources(
            (options.host_cpus or 0) * workload.cpu_parts or size.cpus,
            options.host_memory_mib or size.memory_mib,
            options.host_disk_mib or size.disk_mib or UNLIMITED_DISK_MIB,
            size.extras,
        )

    if workload.hosts:
        given = workload.hosts
        return [resized(given[n % len(given)]) for n in range(options.hosts or len(given))]
    size = resized(replace(covering({request.job.size for request in requests}), disk_mib=0))
    return [size] * (options.hosts or _hosts_needed(requests, size))


def _hosts_needed(requests: Sequence[Request], host: Resources) -> int:
    """Enough for the widest job, and for the mean load with some to spare."""
    host_s = sum(
        request.count
        * request.run_s
        * max(
            request.job.size.cpus / max(host.cpus, 1),
            request.job.size.memory_mib / max(host.memory_mib, 1),
        )
        for request in requests
    )
    span_s = max(r.job.submitted_at + r.run_s for r in requests) - requests[0].job.submitted_at
    widest = max(request.count for request in requests)
    return min(max(widest, math.ceil(host_s / max(span_s, 1) / _GUESSED_LOAD)), MAX_HOSTS)
