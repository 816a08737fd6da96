"""Which hosts could run a job if they were empty, and how many each filter removed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.arrays import Floats, Mask, fitting
from vmq.scheduling.config import Config
from vmq.scheduling.selection import where
from vmq.scheduling.snapshot import Job, Waiting
from vmq.scheduling.table import HostTable


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    size: Floats
    suitable: Mask
    """The hosts that pass every filter but those of size."""
    limit: Floats
    """How many of the job's VMs each host can hold."""
    most: float
    """How many they can hold between them."""
    most_on_one: float
    removed: Mapping[str, int]


def match(table: HostTable, waiting: Waiting, config: Config, *, ever: bool = False) -> Match:
    """With `ever`, hosts that are not working count too."""
    job = waiting.job
    if config.site_filters or waiting.failed_on or (waiting.homes and job.needs):
        return _match(table, waiting, config, ever)
    project = job.project if table.any_set_aside else None
    size = (job.size.cpus, job.size.memory_mib, job.size.disk_mib, job.size.extras)
    key = (size, job.arch, job.needs, job.host, job.where, job.apart, project, ever)
    return table.remember(key, _match, table, waiting, config, ever)


def _match(table: HostTable, waiting: Waiting, config: Config, ever: bool) -> Match:
    job = waiting.job
    suitable = np.ones(len(table.hosts), np.bool_)
    removed: dict[str, int] = {}

    def narrow(passing: Mask, name: str, passes: Mask) -> Mask:
        if count := int((passing & ~passes).sum()):
            removed[name] = count
        return passing & passes

    if not ever:
        suitable = narrow(suitable, "working", table.working)
    for name, passes in _filters(table, waiting, config):
        suitable = narrow(suitable, name, passes)

    size = table.vector(job.size)
    known = all(name in table.extras for name, _ in job.size.extras)
    limit = np.minimum(fitting(table.capacity, size), 1 if job.apart else np.inf)
    large = narrow(suitable, "size", (limit > 0) & known)
    limit[~large] = 0
    if waiting.failed_on and not ever:
        untried = np.ones_like(large)
        untried[table.rows(waiting.failed_on)] = False
        if limit[untried].sum() >= waiting.count:
            limit[~narrow(large, "failed before", untried)] = 0
    return Match(size, suitable, limit, float(limit.sum()), float(limit.max(initial=1)), removed)


def _filters(table: HostTable, waiting: Waiting, config: Config) -> Iterator[tuple[str, Mask]]:
    job = waiting.job
    if job.host is not None:
        yield "--host", table.mask(lambda host: host.name == job.host)
    if table.any_set_aside:
        yield "project", table.mask(lambda host: not host.projects or job.project in host.projects)
    yield "architecture", table.remember(("arch", job.arch), lambda: _of_arch(table, job))
    for feature in sorted(job.needs):
        passes = _having(table, feature).copy()
        passes[table.rows(waiting.homes)] = True
        yield feature, passes
    if job.where is not None:
        yield "--where", _meeting(table, job.where)
    for name, site_filter in config.site_filters.items():
        yield name, np.asarray(site_filter(table.hosts, job), np.bool_)


def _of_arch(table: HostTable, job: Job) -> Mask:
    return table.mask(lambda host: host.arch == job.arch)


def _having(table: HostTable, feature: str) -> Mask:
    return table.remember(("has", feature), lambda: table.mask(lambda h: feature in h.features))


def _meeting(table: HostTable, text: str) -> Mask:
    holds = where.parse(text)
    return table.remember(("where", text), lambda: table.mask(lambda host: holds(host.traits)))
