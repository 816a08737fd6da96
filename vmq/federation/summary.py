"""Summarises this cluster's hosts for its parents, and lists the clusters below it."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import load
from vmq.control.planner_input.supply import bookable
from vmq.federation.link import Link, in_parallel
from vmq.model.errors import Refused, VmqError
from vmq.model.jobs import MAX_ZONE_HOPS
from vmq.model.resources import Resources, extras_of
from vmq.model.views.zones import Range, Summary
from vmq.store.tables import Host, Zone

_MISSED_HEARTBEATS = 3


def summarize(plane: ControlPlane, caller: Caller, via: tuple[str, ...] = ()) -> Summary:
    """`via` is the clusters that are asking. If given, `below` is fetched afresh and not cached."""
    if len(via) > MAX_ZONE_HOPS:
        raise Refused(f"zones may be nested at most {MAX_ZONE_HOPS} deep")
    with plane.read() as tx:
        summary = _aggregate(tx, caller)
        rows = tx.session.scalars(select(Zone))
        zones = [(Link.to(tx, zone), zone.summary.below) for zone in rows]
    if via and summary.cluster_id not in via:
        found = in_parallel(partial(_ask_below, (*via, summary.cluster_id)), zones)
    else:
        found = [cached for _, cached in zones]
    below = {link.cluster_id for link, _ in zones}.union(*found)
    return replace(summary, below=tuple(sorted(below)))


def _ask_below(via: tuple[str, ...], zone: tuple[Link, tuple[str, ...]]) -> tuple[str, ...]:
    link, cached = zone
    try:
        with link.after(len(via) - 1).client() as client:
            return client.zones.summary(via=via).below
    except VmqError:
        return cached  # if this misses a loop, the check on each forwarded job catches it


def _aggregate(tx: Transaction, caller: Caller) -> Summary:
    oldest = tx.now - _MISSED_HEARTBEATS * tx.settings.zones.heartbeat_s
    hosts = [
        host
        for host in tx.session.scalars(select(Host))
        if host.takes_jobs and (host.heartbeat.seen_at or 0) >= oldest
    ]
    loads, all_free = load.by_host(tx), Resources()
    values: defaultdict[str, list[int]] = defaultdict(list)
    for host in hosts:
        size = bookable(host)
        free = _subtract(size, loads[host.name].size)
        all_free += free
        for name, value in (_figures(size, "") | _figures(free, "free_")).items():
            values[name].append(value)
    return Summary(
        cluster_id=tx.cluster.id,
        user=caller.name,
        hosts=len(hosts),
        capabilities={
            name: Range(min(each) if len(each) == len(hosts) else 0, max(each))
            for name, each in values.items()
        },
        archs=tuple(sorted({host.capabilities.arch for host in hosts})),
        accels=tuple(sorted({host.capabilities.accel for host in hosts})),
        free=load.amounts(all_free),
        below=(),
    )


def _subtract(size: Resources, booked: Resources) -> Resources:
    taken = dict(booked.extras)
    return Resources(
        max(size.cpus - booked.cpus, 0),
        max(size.memory_mib - booked.memory_mib, 0),
        max(size.disk_mib - booked.disk_mib, 0),
        extras_of({name: max(amount - taken.get(name, 0), 0) for name, amount in size.extras}),
    )


def _figures(size: Resources, prefix: str) -> dict[str, int]:
    figures = {"cpus": size.cpus, "memory_mib": size.memory_mib, "disk_mib": size.disk_mib}
    figures |= {f"resource.{name}": amount for name, amount in size.site_resources.items()}
    figures |= {f"device.{kind}": count for kind, count in size.devices.items()}
    return {prefix + name: value for name, value in figures.items()}
