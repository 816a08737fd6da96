"""Why a job cannot start, with the figures."""

import math
from functools import lru_cache

import numpy as np

from vmq.model.units import format_size, format_time
from vmq.scheduling.capacity.arrays import CPUS, DISK, MEMORY, Floats, Need, fitting
from vmq.scheduling.capacity.inventory import Inventory
from vmq.scheduling.capacity.quotas import QuotaKind, Quotas
from vmq.scheduling.decisions import Cause, Reason
from vmq.scheduling.selection.cluster import Cluster
from vmq.scheduling.selection.demand import Demand
from vmq.scheduling.selection.filters import Match
from vmq.scheduling.snapshot import Waiting

_CAUSES = {CPUS: Cause.CPUS, MEMORY: Cause.MEMORY, DISK: Cause.DISK}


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
    if not matched.suitable.any():
        return Reason(Cause.NO_HOST, _no_host(inventory, waiting, matched), removed)
    for name, _ in job.size.extras:
        if name not in inventory.extras:
            return Reason(Cause.RESOURCE, f"it needs {name}, which no host or pool has", removed)
    capacity = inventory.capacity.compress(matched.suitable, axis=1)
    host = "host" if matched.suitable.all() else "suitable host"
    for resource, (wanted, largest) in enumerate(
        zip(matched.size, capacity.max(axis=1), strict=True)
    ):
        if wanted > largest:
            needs, has = amount(inventory, resource, wanted), _figure(resource, largest)
            text = f"it needs {needs}; the largest {host} has {has}"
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


def _no_host(inventory: Inventory, waiting: Waiting, matched: Match) -> str:
    job = waiting.job
    if not inventory.hosts:
        return "the cluster has no hosts yet"
    last = list(matched.removed)[-1]
    if last == "--host":
        known = job.host in inventory.row_of
        return f"host {job.host} is not working" if known else f"there is no host {job.host}"
    hosts = "no host" if len(matched.removed) == 1 else "no remaining host"
    texts = {
        "working": "no host is working",
        "project": f"{hosts} is open to project {job.project}",
        "architecture": f"{hosts} has the architecture {job.arch}",
        "--where": f"{hosts} matches --where {job.where!r}",
    }
    other = f"has {last}" if last in job.needs else f"passes the filter {last}"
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
    for resource, (wanted, free) in enumerate(zip(total, left, strict=True)):
        if wanted > max(free, 0):
            needs, limit = amount(inventory, resource, wanted), limits[resource]
            text = f"it needs {needs}; {scope} is {_figure(resource, limit)}"
            if free < limit:
                text += f", with {_figure(resource, limit - free)} in use"
            return Reason(cause, text)
    return Reason(cause, f"what is left of {scope} is booked for another job")


def short_of_quota(cluster: Cluster, demand: Demand, row: int) -> Reason:
    quotas = cluster.quotas
    return over_quota(
        cluster.inventory, quotas, row, cluster.total(demand), quotas.timeline.free[:, row]
    )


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
        text = f"it needs {need.count} x {needs}; there is room for {fit:.0f} such VMs"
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


def blocked(cluster: Cluster, demand: Demand) -> Reason:
    """Why a job of the queue that has suitable hosts is not starting now."""
    now, removed = cluster.now, demand.match.removed
    scope = cluster.exceeded_quota(demand, until=now)
    if scope is not None and cluster.quotas.scopes[scope].project is not None:
        return short_of_quota(cluster, demand, scope)
    if reason := no_room(cluster, demand, cluster.timeline.free):
        closed = [work for work in cluster.snapshot.maintenance if work.start <= now < work.end]
        if set(cluster.inventory.rows(w.host for w in closed)) >= set(
            demand.need.limit.nonzero()[0]
        ):
            end = min((work.end for work in closed), default=math.inf)
            until = f" until {format_time(end)}" if end < math.inf else ""
            return Reason(Cause.NO_HOST, f"its hosts are in maintenance{until}", removed)
        return reason
    if scope is not None:
        return short_of_quota(cluster, demand, scope)
    kept_for = "a job that is ahead"
    if cluster.has_reservations:
        kept_for += ", a reservation or maintenance"
    return Reason(Cause.PRIORITY, f"there is room, but it is kept for {kept_for}", removed)
