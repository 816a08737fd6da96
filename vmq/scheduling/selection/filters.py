"""Which hosts could run a job if they were empty, and how many each filter removed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vmq.scheduling.capacity.arrays import Floats, Mask, fitting
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.config import Config
from vmq.scheduling.selection import needs, where
from vmq.scheduling.selection.site import SiteError, site_filter
from vmq.scheduling.snapshot import ANY_ARCH, Job, Waiting


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    size: Floats
    suitable: Mask
    """The hosts that pass every filter but those of size."""
    limit: Floats
    """How many of the job's VMs each host can hold."""
    max_vms: float
    """How many all hosts can hold together."""
    max_vms_per_host: float
    removed: Mapping[str, int]
    closed: Floats
    """How many VMs each host that is not working could hold if it were."""
    site_error: str | None = None
    """Set if a site's filter or cost failed for the job, which then matches no host."""

    @classmethod
    def failed(cls, inventory: Inventory, job: Job, error: SiteError) -> "Match":
        nowhere = np.zeros(len(inventory.hosts))
        return cls(inventory.vector(job.size), nowhere > 0, nowhere, 0, 1, {}, nowhere, str(error))


def match(
    inventory: Inventory, waiting: Waiting, config: Config, *, all_hosts: bool = False
) -> Match:
    """`all_hosts` asks where the job could ever run.

    Hosts that are not working then count too, and a site's filter that fails is left out.
    """
    job = waiting.job
    wanted = job.needs, job.cpu_features
    if config.site_filters or waiting.failed_on or (waiting.homes and any(wanted)):
        return _match(inventory, waiting, config, all_hosts)
    project = job.project if inventory.any_dedicated else None
    size = (job.size.cpus, job.size.memory_mib, job.size.disk_mib, job.size.extras)
    key = (size, job.arch, wanted, job.host, job.where, job.apart, project, all_hosts)
    if job.files_mib > inventory.least_usable_disk_mib:
        return inventory.cached((key, job.files), _match, inventory, waiting, config, all_hosts)
    return inventory.cached(key, _match, inventory, waiting, config, all_hosts)


def _match(inventory: Inventory, waiting: Waiting, config: Config, all_hosts: bool) -> Match:
    job = waiting.job
    suitable = np.ones(len(inventory.hosts), np.bool_)
    removed: dict[str, int] = {}

    def narrow(passing: Mask, name: str, passes: Mask) -> Mask:
        if count := int((passing & ~passes).sum()):
            removed[name] = count
        return passing & passes

    if not all_hosts:
        suitable = narrow(suitable, "working", inventory.working)
    closed = ~suitable
    for name, passes in _filters(inventory, waiting, all_hosts):
        suitable, closed = narrow(suitable, name, passes), closed & passes

    size = inventory.vector(job.size)
    known = all(name in inventory.extras for name, _ in job.size.extras)
    limit = np.minimum(fitting(inventory.capacity, size), 1 if job.apart else np.inf)
    limit = needs.keep_to_own_vms(inventory, waiting, limit)
    fits = (limit > 0) & known
    for name in config.site_filters:
        try:
            passes = site_filter(config, name, inventory.hosts, job, suitable & fits)
        except SiteError as error:
            if all_hosts:
                continue
            return Match.failed(inventory, job, error)
        suitable, closed = narrow(suitable, name, passes), closed & passes
    large = narrow(suitable, "size", fits)
    on_closed = np.where(closed & fits, limit, 0)
    limit[~large] = 0
    if waiting.failed_on and not (all_hosts or job.reservation):  # a member chooses among seats
        untried = np.ones_like(large)
        untried[inventory.rows(waiting.failed_on)] = False
        if limit[untried].sum() >= waiting.count:
            limit[~narrow(large, "failed before", untried)] = 0
    most = float(limit.max(initial=1))
    return Match(size, suitable, limit, float(limit.sum()), most, removed, on_closed)


def _filters(inventory: Inventory, waiting: Waiting, all_hosts: bool) -> Iterator[tuple[str, Mask]]:
    job = waiting.job
    if job.host is not None:
        yield "--host", inventory.mask(lambda host: host.name == job.host)
    if inventory.any_dedicated:
        yield "project", _open_to(inventory, job.project)
    if job.arch != ANY_ARCH:
        yield "architecture", _of_arch(inventory, job.arch)
    yield from needs.filters(inventory, waiting)
    if job.where is not None:
        yield "--where", _matching_where(inventory, job.where)
    if job.files_mib > inventory.least_usable_disk_mib and not all_hosts:
        lacks_room = inventory.lacking_mib(job.files) > np.maximum(inventory.usable_disk_mib, 0)
        yield "room for the image", ~(lacks_room & inventory.working)


def _open_to(inventory: Inventory, project: str) -> Mask:
    return inventory.mask(lambda host: not host.projects or project in host.projects)


def _of_arch(inventory: Inventory, arch: str) -> Mask:
    return inventory.cached(("arch", arch), inventory.mask, lambda host: host.arch == arch)


def _matching_where(inventory: Inventory, text: str) -> Mask:
    holds = where.parse(text)
    return inventory.cached(("where", text), inventory.mask, lambda host: holds(host.traits))
