"""The large files in the store: by content under `images/`, and between hosts under `transfers/`.

Images, datasets, inputs, caches and sent folders are all kept by content.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial

from vmq.model.errors import StoreAway
from vmq.model.vms import ImageFormat, ImageRef
from vmq.store.file_leases import SURE_S, FileLeases
from vmq.store.objects import Store
from vmq.store.scratch import Received, Scratch

IMAGES, TRANSFERS = "images/", "transfers/"
_IMAGE_KEY = re.compile(rf"{IMAGES}([0-9a-f]{{64}})")
_TRANSFER_KEY = re.compile(rf"{TRANSFERS}([0-9]+)/[^/]+")
_TRIES = 3


def image_key(sha256: str) -> str:
    return IMAGES + sha256


def transfer_key(operation: int, name: str) -> str:
    return f"{TRANSFERS}{operation}/{name}"


def is_file_key(key: str) -> bool:
    """A bucket may hold other people's objects under the same prefixes."""
    return bool(_IMAGE_KEY.fullmatch(key) or _TRANSFER_KEY.fullmatch(key))


class Files:
    def __init__(self, store: Store, scratch: Scratch, leases: FileLeases) -> None:
        self.scratch, self.leases = scratch, leases
        self._store = store

    def store(self, blocks: Iterable[bytes], max_mib: int | None = None) -> ImageRef:
        with self.scratch.receiving(blocks, max_mib, sparse=True) as received:
            return self.keep(received)

    def keep(self, received: Received) -> ImageRef:
        """By its content, where hosts can fetch it. A row must name it within a minute."""
        key = image_key(received.sha256)
        self._put_leased(received.sha256, partial(self._store.put, key, received.path))
        return ImageRef(received.sha256, ImageFormat.RAW, received.size_bytes)

    def keep_transfer(self, received: Received, operation: int, name: str) -> None:
        self._store.put(transfer_key(operation, name), received.path)

    def has(self, sha256: str) -> bool:
        return self._store.size(image_key(sha256)) is not None

    def contents(self) -> set[str]:
        return {match[1] for match in self._matching(IMAGES, _IMAGE_KEY)}

    def transfers(self) -> dict[str, int]:
        """The operation of each, by its key."""
        return {match[0]: int(match[1]) for match in self._matching(TRANSFERS, _TRANSFER_KEY)}

    def _matching(self, prefix: str, shape: re.Pattern[str]) -> Iterable[re.Match[str]]:
        return filter(None, (shape.fullmatch(entry.key) for entry in self._store.entries(prefix)))

    def _put_leased(self, sha256: str, put: Callable[[], None]) -> None:
        """If that takes long, the lease may lapse, and a clean-up take the file as it appears."""
        for _ in range(_TRIES):
            leased_at = self.leases.protect(sha256)
            put()
            if self.leases.clock() - leased_at < SURE_S:
                return
            self.leases.protect(sha256)
            if self.has(sha256):
                return
        raise StoreAway("the store does not keep what it is given")
