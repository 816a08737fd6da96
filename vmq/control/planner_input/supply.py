"""Describes the stored hosts in the planner's terms."""

import math
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.cache import CachedHosts
from vmq.control.planner_input.cpus import cpu_needs, cpu_offers, cpu_traits
from vmq.model.hosts import ASSUMED_MEMORY_MIB_S, Feature, HostState, Trait
from vmq.model.jobs import JobSpec
from vmq.model.platforms import Platform
from vmq.model.resources import Resources, extras_of
from vmq.model.vms import Hardware, Interface, NetworkKind
from vmq.scheduling import snapshot
from vmq.store.tables import Host

_STAMPS = select(Host.stamp).where(Host.incarnation > 0).order_by(Host.name)
_STAMPED = select(Host).where(Host.stamp.in_(IDS))
_UNAVAILABLE = {
    HostState.NEW: "has not reported yet",
    HostState.DRAINING: "is draining until `vmq host undrain`",
    HostState.DOWN: "is down",
    HostState.INCOMPATIBLE: "runs an incompatible version of vmq",
    HostState.FENCED: "is fenced",
}


def bookable(host: Host) -> Resources:
    size = host.capacity
    return Resources(
        max(int(size.cpus * size.cpu_overcommit) - host.foreign_cpus, 0),
        max(int(size.memory_mib * size.memory_overcommit) - host.foreign_memory_mib, 0),
        max(int(size.disk_mib * size.disk_overcommit) - host.images_used_mib, 0),
        extras_of(size.resources, _usable_devices(host)),
    )


def _usable_devices(host: Host) -> Counter[str]:
    usable: Counter[str] = Counter()
    for device in host.capabilities.devices:
        usable[device.kind] += device.problem is None
    return usable


def network_needs(interfaces: Iterable[Interface]) -> frozenset[str]:
    attached = (i for i in interfaces if i.kind is not NetworkKind.USER)
    return frozenset(_network_feature(i.kind, i.source) for i in attached)


def option_needs(spec: JobSpec, platform: Platform) -> frozenset[str]:
    """Every job is given a video card and channels, but can start on a worker that has neither."""
    is_asked_for = {
        **dict.fromkeys(platform.features(), True),
        Feature.VIDEO: False,
        Feature.CHANNELS: spec.command is not None and spec.command.needs_client,
        Feature.BLANK_DISK: spec.install,
        Feature.ATTACHMENTS: bool(spec.datasets or spec.inputs or spec.caches),
        Feature.BINARY_USER_DATA: spec.user_data_base64,
        Feature.HOST_CPU: spec.host_cpu,
        Feature.NESTED: spec.nested,
        Feature.SUSPEND_IDLE: spec.suspend_idle_s is not None,
    }
    return frozenset(support_for(feature) for feature, asked in is_asked_for.items() if asked)


def hardware_needs(hardware: Iterable[Hardware | None]) -> frozenset[str]:
    return frozenset(
        feature
        for fixed in hardware
        if fixed
        for feature in (
            *_hardware_features(fixed.accel, cpu_needs(fixed), [fixed.machine]),
            *map(support_for, fixed.platform.features()),
            *map(_loader_feature, [fixed.loader] if fixed.loader else []),
        )
    )


def support_for(feature: str) -> str:
    return f"support for {feature}"


def _loader_feature(loader: str) -> str:
    return f"firmware {loader}"


def _network_feature(kind: NetworkKind, source: str | None) -> str:
    return f"bridge {source}" if kind is NetworkKind.BRIDGE else f"libvirt network {source}"


def _hardware_features(accel: str, cpus: Iterable[str], machines: Iterable[str]) -> list[str]:
    return [
        f"accelerator {accel}",
        *cpus,
        *(f"machine type {machine}" for machine in machines),
    ]


def _why_unavailable(host: Host) -> str:
    problem = f"cannot start guests ({host.problem})" if host.problem else ""
    return _UNAVAILABLE.get(host.state, problem)


def _describe(host: Host) -> snapshot.Host:
    offered, usable_mib = host.capabilities, host.capacity.usable_disk_mib
    facts: dict[str, Trait] = {
        "name": host.name,
        "arch": offered.arch,
        "accel": offered.accel,
        "cpus": host.capacity.cpus,
        "memory_mib": host.capacity.memory_mib,
        "disk_mib": host.capacity.disk_mib,
        "cpu_models": offered.cpu_models,
        "machines": offered.machines,
        "libvirt_version": offered.libvirt_version,
        "qemu_version": offered.qemu_version,
    }
    features = [
        *_hardware_features(offered.accel, cpu_offers(offered), offered.machines),
        *(_network_feature(NetworkKind.BRIDGE, name) for name in offered.bridges),
        *(_network_feature(NetworkKind.LIBVIRT, name) for name in offered.networks),
        *map(support_for, offered.features),
        *map(_loader_feature, offered.loaders),
    ]
    return snapshot.Host(
        name=host.name,
        size=bookable(host),
        working=host.takes_jobs,
        unavailable=_why_unavailable(host),
        reachable=host.health is HostState.UP,
        arch=offered.arch,
        traits={**cpu_traits(offered), **offered.labels, **host.labels, **facts},
        features=frozenset(features),
        cpu_features=frozenset(offered.cpu.features if offered.cpu else ()),
        projects=frozenset(host.projects),
        images=frozenset((*host.images, *(host.templates or {}).values())),
        usable_disk_mib=math.inf if usable_mib is None else usable_mib,
        set_aside=frozenset(device.kind for device in offered.devices if device.problem),
        save_mib_s=host.save_mib_s or ASSUMED_MEMORY_MIB_S,
        restore_mib_s=host.restore_mib_s or ASSUMED_MEMORY_MIB_S,
    )


def planner_hosts(tx: Transaction) -> tuple[snapshot.Host, ...]:
    """The hosts that have ever reported. While none changes, this is the very same tuple."""
    cached = tx.cached(CachedHosts) or CachedHosts()
    stamps = tuple(stamp for (stamp,) in tx.query(_STAMPS))
    if stamps != cached.stamps:
        hosts = dict(zip(cached.stamps, cached.hosts, strict=True))
        for batch in in_batches(set(stamps) - hosts.keys()):
            hosts |= {host.stamp: _describe(host) for host in tx.session.scalars(_STAMPED, batch)}
        cached = CachedHosts(stamps, tuple(hosts[stamp] for stamp in stamps))
        tx.keep_in_cache(cached)
    return cached.hosts
