"""Why a job cannot start, with the figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from vmq.model.resources import is_device
from vmq.model.units import format_size
from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY, Floats, Need, fitting
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.quotas import Quotas
from vmq.scheduling.capacity.scopes import QuotaKind
from vmq.scheduling.decisions import Cause, Reason
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.filters import Match
from vmq.scheduling.selection.needs import is_need
from vmq.scheduling.snapshot import Job, Waiting

_CAUSES = {CPUS: Cause.CPUS, MEMORY: Cause.MEMORY, DISK: Cause.DISK}
_MAX_NAMED = 2


def _name(inventory: Inventory, resource: int) -> str:
    return _CAUSES[resource].value if resource <= DISK else inventory.extras[resource - DISK - 1]


def _figure(resource: int, value: float) -> str:
    return format_size(max(value, 0)) if resource in (MEMORY, DISK) else f"{max(value, 0):.0f}"


def amount(inventory: Inventory, resource: int, value: float) -> str:
    if resource == CPUS:
        return f"{value:.0f} vCPU{'' if value == 1 else 's'}"
    return f"{_figure(resource, value)} of {_name(inventory, resource)}"


def infeasible(inventory: Inventory, waiting: Waiting, matched: Match) -> Reason:
    """The hosts could not hold the job even if they were empty."""
    job, removed = waiting.job, matched.removed
    if matched.site_error:
        return Reason(Cause.NO_HOST, matched.site_error)
    if matched.max_vms + matched.closed.sum() >= waiting.count:
        hosts = closed_hosts(inventory, matched)
        return needs_closed_hosts(hosts, waiting.count, matched.max_vms, matched)
    if not matched.suitable.any():
        return Reason(Cause.NO_HOST, _no_host(inventory, waiting, matched), removed)
    for name, _ in job.size.extras:
        if name not in inventory.extras:
            nobody = "no host" if is_device(name) else "no host or pool"
            return Reason(Cause.RESOURCE, f"it needs {name}, which {nobody} has", removed)
    capacity = inventory.capacity.compress(matched.suitable, axis=1)
    host = "host" if matched.suitable.all() else "suitable host"
    for resource, (wanted, largest) in enumerate(
        zip(matched.size, capacity.max(axis=1), strict=True)
    ):
        if wanted > largest:
            needs, has = amount(inventory, resource, wanted), _figure(resource, largest)
            text = f"it needs {needs}; the largest {host} has {has}"
            text = "; ".join([text, *devices_set_aside(inventory, job)])
            return Reason(_CAUSES.get(resource, Cause.RESOURCE), text, removed)
    if job.apart and fitting(capacity, matched.size).sum() >= waiting.count:
        text = (
            f"it needs {waiting.count} hosts for --apart, and only {matched.max_vms:.0f} can run it"
        )
        return Reason(Cause.NO_HOST, text, removed)
    limit = np.where(matched.suitable, np.inf, 0)
    resource, fit, _ = _scarcest(Need(matched.size, waiting.count, limit), inventory.capacity)
    needs = amount(inventory, resource, matched.size[resource])
    text = f"it needs {waiting.count} x {needs}; even empty, the {host}s hold {fit:.0f} such VMs"
    return Reason(_CAUSES.get(resource, Cause.RESOURCE), text, removed)


def closed_hosts(inventory: Inventory, matched: Match) -> list[str]:
    """A clause for each host that could run the job if it were working."""
    hosts = (inventory.hosts[row] for row in matched.closed.nonzero()[0].tolist())
    return [f"host {host.name} {host.unavailable or 'is not working'}" for host in hosts]


def devices_set_aside(inventory: Inventory, job: Job) -> list[str]:
    """A clause, if a host has set aside a device of a kind that the job needs."""
    for kind in job.size.devices:
        if host := next((host for host in inventory.hosts if kind in host.set_aside), None):
            name = host.name
            return [f"host {name} has {kind} devices set aside; see `vmq host show {name}`"]
    return []


def some_of(hosts: Sequence[str]) -> str:
    """Join the first few of these clauses."""
    more = len(hosts) - _MAX_NAMED
    if more > 1:
        hosts = [*hosts[:_MAX_NAMED], f"{more} more hosts take no jobs"]
    return "; ".join(hosts)


def needs_closed_hosts(hosts: Sequence[str], count: int, fit: float, matched: Match) -> Reason:
    """`fit` is how many of the job's VMs the other hosts could hold."""
    rest = f"the others hold only {fit:.0f} of its {count} VMs" if fit else "no other can run it"
    return Reason(Cause.NO_HOST, f"{some_of(hosts)}; {rest}", matched.removed)


def _no_host(inventory: Inventory, waiting: Waiting, matched: Match) -> str:
    job = waiting.job
    if not inventory.hosts:
        return "the cluster has no hosts yet"
    last = list(matched.removed)[-1]
    if last == "--host":
        known = job.host in inventory.row_of
        return f"host {job.host} cannot run it" if known else f"there is no host {job.host}"
    hosts = "no host" if len(matched.removed) == 1 else "no remaining host"
    texts = {
        "working": "no host is working",
        "project": f"{hosts} is open to project {job.project}",
        "architecture": f"{hosts} has the architecture {job.arch}",
        "room for the image": f"{hosts} has {format_size(job.files_mib)} of disk for its image"
        + (" and data" if job.data else ""),
        "--where": f"{hosts} matches --where {job.where!r}",
    }
    other = f"has {last}" if is_need(job, last) else f"passes the filter {last}"
    return texts.get(last, f"{hosts} {other}")


def unschedulable(cluster: Cluster, demand: Demand) -> Reason | None:
    """A reason to wait that would remain even if every other job ended."""
    inventory, waiting = cluster.inventory, demand.waiting
    if demand.match.max_vms < waiting.count:
        return infeasible(inventory, waiting, demand.match)
    if waiting.homes and not inventory.reachable.issuperset(waiting.homes):
        home = min(set(waiting.homes) - inventory.reachable)
        return Reason(Cause.NO_HOST, f"its disk is on host {home}, which is out of reach")
    return None


def over_quota(
    inventory: Inventory, quotas: Quotas, row: int, total: Floats, left: Floats
) -> Reason:
    scope, limits = quotas.scopes[row], quotas.capacity[:, row]
    cause = Cause.RESOURCE if scope.kind is QuotaKind.POOL else Cause.QUOTA
    if scope.kind is QuotaKind.USER_JOBS and left[-1] < 1:
        jobs = f"{limits[-1]:.0f} job{'' if limits[-1] == 1 else 's'}"
        text = f"user {scope.user} may run {jobs} at once in project {scope.project}"
        taken = limits[-1] - left[-1]
        return Reason(cause, f"{text}, and has {taken:.0f}" if taken else text)
    for resource, (wanted, free) in enumerate(zip(total, left, strict=True)):
        if wanted > max(free, 0):
            needs, limit = amount(inventory, resource, wanted), limits[resource]
            text = f"it needs {needs}; {scope} is {_figure(resource, limit)}"
            if free < limit:
                text += f", with {_figure(resource, limit - free)} in use"
            return Reason(cause, text)
    return Reason(cause, f"what is left of {scope} is booked for another job")


def short_of_quota(cluster: Cluster, demand: Demand, row: int) -> Reason:
    inventory, quotas = cluster.inventory, cluster.quotas
    reason = over_quota(inventory, quotas, row, cluster.total(demand), quotas.timeline.free[:, row])
    hosts = closed_hosts(inventory, demand.match)
    if hosts and quotas.scopes[row].kind is QuotaKind.SHARED:  # which counts only working hosts
        return replace(reason, text=f"{reason.text}; {some_of(hosts)}")
    return reason


@lru_cache(maxsize=4096)
def too_few_cpus(wanted: int, idle: float) -> Reason:
    """The commonest reason, which is known without a look at single hosts."""
    plural = "" if wanted == 1 else "s"
    return Reason(Cause.CPUS, f"it needs {wanted} vCPU{plural}; the cluster has {idle:.0f} free")


def no_room(cluster: Cluster, demand: Demand, free: Floats) -> Reason | None:
    """Which resource is short in `free`, if any is."""
    inventory, need = cluster.inventory, demand.need
    if need.room(free).sum() >= need.count:
        return None
    resource, fit, lost = _scarcest(need, free)
    removed = {**demand.match.removed, **{_name(inventory, short): n for short, n in lost.items()}}
    needs = amount(inventory, resource, need.size[resource])
    if need.count > 1:
        apart = " on different hosts" if demand.job.apart else ""
        text = f"it needs {need.count} x {needs}{apart}; there is room for {fit:.0f} such VMs"
    else:
        others = need.size * (np.arange(len(need.size)) < resource)
        most = free[resource][Need(others, 1, need.limit).room(free) > 0].max(initial=0)
        text = f"it needs {needs}; the most free on a suitable host is {_figure(resource, most)}"
    return Reason(_CAUSES.get(resource, Cause.RESOURCE), text, removed)


def _scarcest(need: Need, free: Floats) -> tuple[int, float, dict[int, int]]:
    """The first resource with which too few VMs fit, how many do, and the hosts lost to each."""
    size, hosts, lost = np.zeros_like(need.size), np.count_nonzero(need.limit), {}
    for resource, wanted in enumerate(need.size):
        size[resource] = wanted
        room = Need(size, need.count, need.limit, need.disk_held).room(free)
        if (left := np.count_nonzero(room)) < hosts:
            lost[resource], hosts = int(hosts - left), left
        if room.sum() < need.count:
            break
    return resource, float(room.sum()), lost
