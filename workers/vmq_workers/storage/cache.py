"""Base images and templates, kept for as long as they are used or may be again."""

import logging
import math
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vmq.messaging.orders import SentFile
from vmq.model.units import MIB
from vmq.model.vms import ImageRef
from vmq.settings.worker import Cache
from vmq_workers.layout import PARTIAL
from vmq_workers.locks import KeyedLock
from vmq_workers.ports import FileInfo, Ports
from vmq_workers.storage.ledger import Ledger
from vmq_workers.storage.templates import Templates
from vmq_workers.storage.transfers import Check, download

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class CacheContents:
    images: tuple[str, ...]
    templates: tuple[str, ...]
    used_mib: int
    """The size of those that cannot be evicted."""
    evictable_bytes: int


class ImageCache:
    """Either is in use while a ledger record names it. Its mtime is its last use."""

    def __init__(
        self, folder: Path, templates: Templates, limits: Cache, ports: Ports, ledger: Ledger
    ) -> None:
        self._folder = folder
        self._templates = templates
        self._limits = limits
        self._ports = ports
        self._ledger = ledger
        self._downloads = KeyedLock(ports.clock)
        self._eviction = threading.Lock()

    def fetch(self, image: ImageRef, check: Check) -> None:
        """The caller has already named the image in the ledger, if the image is to stay cached."""
        if self._renew(image):
            return
        with self._downloads.hold(image.sha256, object()):
            if self._renew(image):
                return
            self.evict(room_bytes=image.size_bytes)
            expected = SentFile(f"image {image.sha256[:12]}", image.size_bytes, image.sha256)
            blocks = self._ports.api.get_image(image.sha256)
            download(self._ports.files, blocks, expected, self._folder / image.sha256, check)
            self._renew(image)

    def evict(self, room_bytes: int = 0) -> None:
        """Drop what is unused, oldest first, while they are expired or room is short."""
        files, now = self._ports.files, self._ports.clock.time()
        with self._eviction:
            cached, used = self._cached(), self._used()
            total_bytes = room_bytes + sum(info.size_bytes for info in cached.values())
            lacking_bytes = total_bytes - self._limits.size_mib * MIB
            if room_bytes:
                free_bytes = files.space(self._folder).free_bytes
                lacking_bytes = max(lacking_bytes, room_bytes - free_bytes)
            for path, info in sorted(cached.items(), key=lambda item: item[1].modified_at):
                if path.name in used:
                    with suppress(FileNotFoundError):  # a template may be removed at any time
                        files.touch(path, now)
                elif lacking_bytes > 0 or now - info.modified_at > self._limits.expiry_s:
                    _log.info("evicting %s", path)
                    files.remove(path)
                    lacking_bytes -= info.size_bytes

    def discard_partial_files(self) -> None:
        """Remove what an earlier run of the worker did not finish."""
        self._templates.discard_partial_folders()
        for name in self._ports.files.listing(self._folder):
            if name.endswith(PARTIAL):
                self._ports.files.remove(self._folder / name)

    def contents(self) -> CacheContents:
        cached, used = self._cached(), self._used()
        used_bytes = sum(info.size_bytes for path, info in cached.items() if path.name in used)
        evictable_bytes = sum(info.size_bytes for info in cached.values()) - used_bytes
        return CacheContents(
            images=tuple(sorted(path.name for path in cached if path.parent == self._folder)),
            templates=tuple(sorted(path.name for path in cached if path.parent != self._folder)),
            used_mib=math.ceil(used_bytes / MIB),
            evictable_bytes=evictable_bytes,
        )

    def _renew(self, image: ImageRef) -> bool:
        path = self._folder / image.sha256
        with self._eviction:
            if is_cached := self._ports.files.exists(path):
                self._ports.files.touch(path, self._ports.clock.time())
        return is_cached

    def _cached(self) -> dict[Path, FileInfo]:
        images, templates = self._ports.files.listing(self._folder), self._templates.listing()
        return {
            **{self._folder / name: i for name, i in images.items() if not name.endswith(PARTIAL)},
            **{self._templates.path(name): info for name, info in templates.items()},
        }

    def _used(self) -> set[str]:
        records = self._ledger.records().values()
        return {name for record in records for name in (*record.images, record.template) if name}
