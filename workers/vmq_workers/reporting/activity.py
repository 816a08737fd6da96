"""Measures how long each guest with `--suspend-idle` has gone unused.

All that it knows is in memory. Sessions end with the worker, and a worker that has just started
has seen no guest be idle.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from vmq.settings.worker import WorkerSettings
from vmq_workers.ports import Clock
from vmq_workers.virt.hypervisor import Counters, GuestStream

_BYTES_PER_KIB = 1024
_MAX_MISSED_HEARTBEATS = 3


@dataclass(frozen=True, slots=True)
class _Reading:
    at: float
    cpu_s: float
    network_kib: float
    disk_kib: float

    @classmethod
    def of(cls, counters: Counters, at: float) -> "_Reading":
        network_bytes = counters.received_bytes + counters.sent_bytes
        disk_bytes = counters.disk_read_bytes + counters.disk_written_bytes
        return cls(at, counters.cpu_s, network_bytes / _BYTES_PER_KIB, disk_bytes / _BYTES_PER_KIB)


@dataclass(slots=True)
class _History:
    used_at: float
    readings: deque[_Reading] = field(default_factory=deque)
    """The fewest that cover the window."""


class ActivityMonitor:
    def __init__(self, settings: WorkerSettings, clock: Clock) -> None:
        self._limits = settings.idle
        self._max_gap_s = max(settings.idle.window_s, _MAX_MISSED_HEARTBEATS * settings.heartbeat_s)
        self._clock = clock
        self._lock = threading.Lock()
        self._histories: dict[str, _History] = {}
        self._sessions = Counter[str]()

    def observe(self, counters: Mapping[str, Counters]) -> None:
        """Take a reading of all guests. One that is left out of it begins again."""
        now = self._clock.monotonic()
        with self._lock:
            self._histories = {
                vm: self._extended(vm, _Reading.of(each, now), each.connections)
                for vm, each in counters.items()
                if each.connections is not None
            }

    def idle_s(self, vm: str) -> float | None:
        """For how long the readings show the guest unused, or None if there is no recent one."""
        with self._lock:
            history = self._recent_history(vm, self._clock.monotonic())
            return max(history.readings[-1].at - history.used_at, 0.0) if history else None

    def note_use(self, vm: str) -> None:
        with self._lock:
            if history := self._histories.get(vm):
                history.used_at = self._clock.monotonic()

    def as_session(self, vm: str, stream: GuestStream) -> GuestStream:
        """The guest is in use until the stream that this returns is closed."""
        self._count_session(vm, 1)
        return _Session(stream, on_close=lambda: self._count_session(vm, -1))

    def _count_session(self, vm: str, change: int) -> None:
        with self._lock:
            self._sessions += Counter({vm: change})  # which drops a count of 0
        self.note_use(vm)

    def _recent_history(self, vm: str, now: float) -> _History | None:
        history = self._histories.get(vm)
        return history if history and now - history.readings[-1].at <= self._max_gap_s else None

    def _extended(self, vm: str, reading: _Reading, connections: int) -> _History:
        history = self._recent_history(vm, reading.at)
        # The counters begin again with each QEMU.
        if history is None or reading.cpu_s < history.readings[-1].cpu_s:
            history = _History(used_at=reading.at)
        readings = history.readings
        readings.append(reading)
        while len(readings) > 1 and reading.at - readings[1].at >= self._limits.window_s:
            readings.popleft()
        if connections or vm in self._sessions or self._is_busy(readings[0], reading):
            history.used_at = reading.at
        return history

    def _is_busy(self, first: _Reading, last: _Reading) -> bool:
        limits, span_s = self._limits, last.at - first.at
        return (
            last.cpu_s - first.cpu_s > span_s * limits.cpu_percent / 100
            or last.network_kib - first.network_kib > span_s * limits.network_kib_s
            or last.disk_kib - first.disk_kib > span_s * limits.disk_kib_s
        )


class _Session:
    def __init__(self, stream: GuestStream, on_close: Callable[[], None]) -> None:
        self._stream = stream
        self._on_close = on_close
        self._closing = threading.Lock()

    def read(self) -> bytes:
        return self._stream.read()

    def write(self, data: bytes) -> None:
        self._stream.write(data)

    def close(self) -> None:
        self._stream.close()
        if self._closing.acquire(blocking=False):  # only the first time
            self._on_close()
