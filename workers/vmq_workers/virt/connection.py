"""Connections to libvirt, each opened again whenever the daemon has been away."""

import functools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import libvirt

from vmq.model.errors import Unreachable
from vmq.settings.loading import BadSettings
from vmq_workers.virt.hypervisor import HypervisorError

_KEEPALIVE_S, _KEEPALIVE_MISSES = 5, 6
_PERMANENT_ERRORS = (
    libvirt.VIR_ERR_NO_CONNECT,
    libvirt.VIR_ERR_INVALID_ARG,
    libvirt.VIR_ERR_AUTH_FAILED,
)


@dataclass(frozen=True, slots=True)
class Callbacks:
    """They run in libvirt's event thread, and so must not block."""

    on_event: Callable[[str, int, int], None]
    on_watchdog: Callable[[str, int], None]
    on_lost: Callable[[], None]


class Connection:
    def __init__(self, uri: str, callbacks: Callbacks | None = None) -> None:
        # libvirt takes any other scheme to the system's daemon, for which we would wait in vain.
        if not uri.startswith(("qemu:", "qemu+", "test:")):
            raise BadSettings(f"libvirt.uri: {uri!r} is neither a qemu: nor a test: URI")
        _start_event_loop()
        self._uri = uri
        self._has_daemon = not uri.startswith("test:")
        self._callbacks = callbacks
        self._lock = threading.Lock()
        self._conn: libvirt.virConnect | None = None
        self._subscriptions: list[int] = []

    @contextmanager
    def use(self) -> Iterator[libvirt.virConnect]:
        """Turn libvirt's errors into ours."""
        with self._lock:
            if self._conn is None or not self._conn.isAlive():
                self._close()
                self._conn = self._open()
            conn = self._conn
        try:
            yield conn
        except libvirt.libvirtError as error:
            if conn is self._conn and conn.isAlive():
                raise HypervisorError(f"libvirt: {error}") from None
            raise Unreachable(f"lost libvirt at {self._uri}: {error}") from None

    def close(self) -> None:
        with self._lock:
            self._close()

    def _open(self) -> libvirt.virConnect:
        try:
            conn = libvirt.open(self._uri)
            if self._has_daemon:
                conn.setKeepAlive(_KEEPALIVE_S, _KEEPALIVE_MISSES)
            if self._callbacks:
                self._register(conn, self._callbacks)
        except libvirt.libvirtError as error:
            is_permanent = (
                error.get_error_code() in _PERMANENT_ERRORS or "Permission denied" in str(error)
            )
            kind = Unreachable if self._has_daemon and not is_permanent else BadSettings
            raise kind(f"cannot reach libvirt at {self._uri}: {error}") from None
        return conn

    def _register(self, conn: libvirt.virConnect, callbacks: Callbacks) -> None:
        self._subscriptions = [
            _subscribe(conn, libvirt.VIR_DOMAIN_EVENT_ID_LIFECYCLE, callbacks.on_event),
            _subscribe(conn, libvirt.VIR_DOMAIN_EVENT_ID_WATCHDOG, callbacks.on_watchdog),
        ]
        if self._has_daemon:
            conn.registerCloseCallback(lambda *_: callbacks.on_lost(), None)

    def _close(self) -> None:
        """Release the connection, which libvirt closes once no other thread is using it."""
        conn, self._conn = self._conn, None
        if conn is None or self._callbacks is None:
            return
        # Each callback holds the connection open, and a dead daemon cannot confirm their removal.
        for subscription in self._subscriptions:
            with suppress(libvirt.libvirtError):
                conn.domainEventDeregisterAny(subscription)
        with suppress(libvirt.libvirtError):
            conn.unregisterCloseCallback()


class ConnectionPool:
    """Gives each call that may take long a connection to itself.

    The daemon reads nothing more from a connection that has five calls under way, not even its
    keepalives, and each call holds one of the daemon's `max_workers` threads.
    """

    def __init__(self, connections: Sequence[Connection]) -> None:
        self._connections = connections
        # Last in, first out, so that no more are opened than are needed at once.
        self._idle: queue.LifoQueue[Connection] = queue.LifoQueue()
        for connection in connections:
            self._idle.put(connection)

    @contextmanager
    def use(self) -> Iterator[libvirt.virConnect]:
        connection = self._idle.get()
        try:
            with connection.use() as conn:
                yield conn
        finally:
            self._idle.put(connection)

    def close(self) -> None:
        for connection in self._connections:
            connection.close()


def _subscribe(conn: libvirt.virConnect, kind: int, callback: Callable[..., None]) -> int:
    """The callback is given the domain's name, and then the event's own arguments."""

    def forward(_: libvirt.virConnect, domain: libvirt.virDomain, *arguments: object) -> None:
        callback(domain.name(), *arguments[:-1])  # the last is the registration's own value

    return int(conn.domainEventRegisterAny(None, kind, forward, None))


@contextmanager
def ignoring(code: int) -> Iterator[None]:
    try:
        yield
    except libvirt.libvirtError as error:
        if error.get_error_code() != code:
            raise


@functools.cache
def _start_event_loop() -> None:
    """Once a process, and before its first connection."""

    def run() -> None:
        while True:
            libvirt.virEventRunDefaultImpl()

    libvirt.registerErrorHandler(lambda *_: None, None)  # or each error is also printed
    libvirt.virEventRegisterDefaultImpl()
    threading.Thread(target=run, name="libvirt-events", daemon=True).start()
