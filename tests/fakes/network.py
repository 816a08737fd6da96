"""The API, the broker and the address watcher, as a host sees them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tests.fakes.faults import Faults, injectable
from vmq.messaging.orders import SentFile
from vmq.messaging.reports import Report
from vmq.messaging.transfers import CONSOLE, Chunk
from vmq.model.errors import NotFound, StoreAway, Unreachable
from vmq.model.vms import ImageFormat, ImageRef
from vmq_workers.virt.hypervisor import GuestStream


class ApiStorage:
    """What the API keeps for all hosts. A sent file is known by its name alone."""

    def __init__(self) -> None:
        self.images: dict[str, bytes] = {}
        self.files: dict[str, bytes] = {}
        self.segments: dict[tuple[str, str, int, int], bytes] = {}
        self.streams: dict[int, GuestStream] = {}
        self.unknown_vms: set[str] = set()
        self.is_away = False

    def reach(self) -> None:
        if self.is_away:
            raise StoreAway("cannot use the store")

    def add_image(self, data: bytes, image_format: ImageFormat = ImageFormat.RAW) -> ImageRef:
        sha256 = hashlib.sha256(data).hexdigest()
        self.images[sha256] = data
        return ImageRef(sha256, image_format, len(data))

    def output(self, vm: str, stream: str = CONSOLE) -> bytes:
        segments = sorted(self.segments.copy().items())
        return b"".join(data for key, data in segments if key[:2] == (vm, stream))


class _Link:
    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self.is_up = True

    def _connect(self, server: str) -> None:
        if not self.is_up:
            raise Unreachable(f"cannot reach the {server}")


class FakeApi(_Link):
    PART = "api"

    def __init__(self, storage: ApiStorage, faults: Faults) -> None:
        super().__init__(faults)
        self._storage = storage

    @injectable
    def get_image(self, sha256: str) -> Iterator[bytes]:
        return self._stream(self._storage.images, sha256)

    @injectable
    def get_file(self, operation: int, name: str) -> Iterator[bytes]:
        return self._stream(self._storage.files, name)

    @injectable
    def put_file(
        self, operation: int, name: str, size_bytes: int, blocks: Iterable[bytes]
    ) -> SentFile:
        self._connect("API")
        self._storage.reach()
        data = self._storage.files[name] = b"".join(blocks)
        return SentFile(name, len(data), hashlib.sha256(data).hexdigest())

    @injectable
    def post_output(self, chunks: Sequence[Chunk]) -> list[int]:
        self._connect("API")
        self._storage.reach()
        if any(chunk.vm in self._storage.unknown_vms for chunk in chunks):
            raise NotFound("no such VM")
        return [self._append(chunk) for chunk in chunks]

    @injectable
    def relay(self, operation: int, stream: GuestStream) -> None:
        try:
            self._connect("API")
        except Unreachable:
            stream.close()
            raise
        self._storage.streams[operation] = stream

    def _append(self, chunk: Chunk) -> int:
        key = (chunk.vm, chunk.stream, chunk.number, chunk.part)
        data = self._storage.segments.get(key, b"")
        if chunk.offset <= len(data):
            data = self._storage.segments[key] = data + chunk.data[len(data) - chunk.offset :]
        return len(data)

    def _stream(self, store: dict[str, bytes], name: str) -> Iterator[bytes]:
        self._connect("API")
        self._storage.reach()
        if name not in store:
            raise NotFound(f"the API has no {name}")
        half = len(store[name]) // 2
        return iter((store[name][:half], store[name][half:]))


class FakePublisher(_Link):
    PART = "publisher"

    def __init__(self, faults: Faults) -> None:
        super().__init__(faults)
        self.batches: list[Sequence[Report]] = []

    @injectable
    def publish(self, reports: Sequence[Report]) -> None:
        self._connect("broker")
        self.batches.append(reports)

    def reports(self, kind: type) -> list[Any]:
        return [report for batch in self.batches for report in batch if isinstance(report, kind)]


class EchoStream:
    """A stream to a guest that echoes what is written."""

    def __init__(self) -> None:
        self._unread = b""

    def read(self) -> bytes:
        data, self._unread = self._unread, b""
        return data

    def write(self, data: bytes) -> None:
        self._unread += data

    def close(self) -> None:
        self._unread = b""


class FakeAddresses:
    def __init__(self) -> None:
        self.bridges: dict[str, str] = {}
        self.seen: dict[str, tuple[str, ...]] = {}

    def watch(self, bridge: str, mac: str) -> None:
        self.bridges[mac] = bridge

    def forget(self, mac: str) -> None:
        self.bridges.pop(mac, None)
        self.seen.pop(mac, None)

    def addresses(self, mac: str) -> tuple[str, ...]:
        return self.seen.get(mac, ())
