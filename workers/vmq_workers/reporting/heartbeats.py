"""Collects a host's heartbeat: its VMs, capacity, load and cached images."""

import math
from dataclasses import replace

from vmq.messaging.reports import Heartbeat, Sample
from vmq.model.hosts import Capabilities, Capacity, Feature
from vmq.model.units import MIB
from vmq.settings.worker import WorkerSettings
from vmq_workers.devices.pool import DevicePool
from vmq_workers.layout import BASE, Layout
from vmq_workers.ports import FileInfo, Ports, Space
from vmq_workers.reporting.activity import ActivityMonitor
from vmq_workers.reporting.boots import check_boots
from vmq_workers.reporting.observer import DomainObserver
from vmq_workers.reporting.output import OutputShipper
from vmq_workers.storage.cache import CacheContents, ImageCache
from vmq_workers.storage.ledger import Ledger
from vmq_workers.storage.share import Share
from vmq_workers.virt.hypervisor import Counters, Node

_DISK_JITTER = 0.05
"""What the planner is told of the disk changes only when the truth differs by this fraction."""
_FEATURES = (
    Feature.BINARY_USER_DATA,
    Feature.VIDEO,
    Feature.DEVICE_MODELS,
    Feature.BLANK_DISK,
    Feature.CHANNELS,
    Feature.ATTACHMENTS,
    Feature.DISPLAY_TUNNELS,
    Feature.SUSPEND_IDLE,
    Feature.SNAPSHOTS,
    Feature.CLEAN_IMAGES,
    Feature.WARM,
)
"""Those that this worker has on any host."""


class HeartbeatCollector:
    def __init__(
        self,
        settings: WorkerSettings,
        ports: Ports,
        layout: Layout,
        share: Share,
        observer: DomainObserver,
        cache: ImageCache,
        ledger: Ledger,
        output: OutputShipper,
        devices: DevicePool,
        activity: ActivityMonitor,
    ) -> None:
        self._settings = settings
        self._ports = ports
        self._layout = layout
        self._share = share
        self._observer = observer
        self._cache = cache
        self._ledger = ledger
        self._output = output
        self._devices = devices
        self._activity = activity
        self._disk_mib = self._usable_mib = 0
        self._counted_at = 0.0
        self._counters: dict[str, Counters] = {}

    def collect(self, serial: int, idle_s: float) -> Heartbeat:
        node = self._ports.hypervisor.node()
        counters = self._ports.hypervisor.counters()
        self._activity.observe(counters)
        check_boots(self._ledger, self._output, counters, self._ports.clock.time())
        states, listed = self._observer.observe_all()
        is_mounted = self._share.problem() is None
        listings = {seen.vm: self._files_of(seen.vm) if is_mounted else {} for seen in states}
        used_bytes = {vm: _used_bytes(listing) for vm, listing in listings.items()}
        contents = self._cache.contents()
        space = self._ports.files.space(self._layout.disks if is_mounted else self._layout.homes)
        # Without its share, the host offers what it last did, or else its own disk's size.
        if is_mounted or not self._disk_mib:
            self._measure_disk(space, sum(used_bytes.values()), contents)
            self._measure_usable(space, contents)
        return Heartbeat(
            serial=serial,
            sent_at=self._ports.clock.time(),
            capacity=self._capacity(node),
            capabilities=self._capabilities(node),
            vms=states,
            samples=self._samples(counters, used_bytes),
            foreign_cpus=listed.foreign_cpus,
            foreign_memory_mib=listed.foreign_memory_mib,
            images=contents.images,
            templates=contents.templates,
            images_used_mib=contents.used_mib + sum(map(_own_bases_mib, listings.values())),
            idle_s=idle_s,
            free_disk_mib=space.free_bytes // MIB if is_mounted else None,
        )

    def _capabilities(self, node: Node) -> Capabilities:
        shared = self._settings.shared_storage
        return replace(
            node.capabilities,
            bridges=self._ports.hypervisor.bridges(),
            networks=self._ports.hypervisor.networks(),
            labels=self._settings.labels,
            shared_storage=shared.name if shared else None,
            devices=self._devices.devices(),
            features=(*node.capabilities.features, *_FEATURES),
        )

    def _capacity(self, node: Node) -> Capacity:
        offer = self._settings.capacity
        return Capacity(
            cpus=offer.cpus or max(node.cpus - offer.reserve_cpus, 1),
            memory_mib=_offered_mib(offer.memory_mib, node.memory_mib, offer.reserve_memory_mib),
            disk_mib=_offered_mib(offer.disk_mib, self._disk_mib, offer.reserve_disk_mib),
            resources=offer.resources,
            cpu_overcommit=offer.cpu_overcommit,
            memory_overcommit=offer.memory_overcommit,
            disk_overcommit=offer.disk_overcommit,
            usable_disk_mib=self._usable_mib,
        )

    def _measure_disk(self, space: Space, vms_bytes: int, contents: CacheContents) -> None:
        """What would be free without our own files, which the bookings already count."""
        files, layout = self._ports.files, self._layout
        ours_bytes = vms_bytes
        if layout.disks == layout.homes:
            folders = (layout.images, *(layout.templates / name for name in contents.templates))
            ours_bytes += sum(_used_bytes(files.listing(folder)) for folder in folders)
        disk_mib = (space.free_bytes + ours_bytes) // MIB
        if not math.isclose(disk_mib, self._disk_mib, rel_tol=_DISK_JITTER):
            self._disk_mib = disk_mib

    def _measure_usable(self, disks: Space, contents: CacheContents) -> None:
        """Never more than the truth, or an image would be fetched that leaves no room to start."""
        min_free_mib = self._settings.capacity.min_free_disk_mib
        is_shared = self._settings.shared_storage is not None
        local = self._ports.files.space(self._layout.images) if is_shared else disks
        usable_bytes = local.free_bytes - local.needed_bytes(min_free_mib)
        usable_bytes += contents.evictable_bytes
        if is_shared:
            usable_bytes = min(usable_bytes, disks.free_bytes - disks.needed_bytes(min_free_mib))
        usable_mib = max(usable_bytes // MIB, 0)
        if not usable_mib * (1 - 2 * _DISK_JITTER) <= self._usable_mib <= usable_mib:
            self._usable_mib = math.ceil(usable_mib * (1 - _DISK_JITTER))

    def _files_of(self, vm: str) -> dict[str, FileInfo]:
        return self._ports.files.listing(self._layout.disks / vm)

    def _samples(
        self, counters: dict[str, Counters], used_bytes: dict[str, int]
    ) -> tuple[Sample, ...]:
        earlier, earlier_at = self._counters, self._counted_at
        self._counters, self._counted_at = counters, self._ports.clock.monotonic()
        span_s = self._counted_at - earlier_at
        return tuple(
            Sample(
                vm=vm,
                cpu_percent=_percent(now.cpu_s - earlier.get(vm, now).cpu_s, span_s),
                memory_mib=now.memory_mib,
                disk_used_mib=math.ceil(used_bytes[vm] / MIB),
                disk_read_bytes=now.disk_read_bytes,
                disk_written_bytes=now.disk_written_bytes,
                received_bytes=now.received_bytes,
                sent_bytes=now.sent_bytes,
                idle_s=self._activity.idle_s(vm),
            )
            for vm, now in self._counters.items()
            if vm in used_bytes
        )


def _used_bytes(listing: dict[str, FileInfo]) -> int:
    return sum(info.used_bytes for info in listing.values())


def _own_bases_mib(listing: dict[str, FileInfo]) -> int:
    """A clone that has moved has its own copy of its template's disks, which no booking counts."""
    own = {name: i for name, i in listing.items() if name.startswith(BASE) and not i.is_linked}
    return _used_bytes(own) // MIB


def _offered_mib(given_mib: int | None, size_mib: int, reserve_mib: int) -> int:
    """The reserve never takes more than half, so that a small machine still offers something."""
    return size_mib - min(reserve_mib, size_mib // 2) if given_mib is None else given_mib


def _percent(part_s: float, span_s: float) -> float:
    return round(100 * max(part_s, 0) / span_s, 1) if span_s > 0 else 0.0
