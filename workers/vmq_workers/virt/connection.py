"""One connection to libvirt, opened again whenever the daemon has been away."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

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


class Connection:
    """The callbacks run in libvirt's event thread, and so must not block."""

    def __init__(
        self,
        uri: str,
        on_event: Callable[[str, int, int], None] = lambda *_: None,
        on_watchdog: Callable[[str, int], None] = lambda *_: None,
        on_lost: Callable[[], None] = lambda: None,
    ) -> None:
        # libvirt takes any other scheme to the system's daemon, for which we would wait in vain.
        if not uri.startswith(("qemu:", "qemu+", "test:")):
            raise BadSettings(f"libvirt.uri: {uri!r} is neither a qemu: nor a test: URI")
        _start_event_loop()
        self._uri = uri
        self._has_daemon = not uri.startswith("test:")
        self._on_event = on_event
        self._on_watchdog = on_watchdog
        self._on_lost = on_lost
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
            self._subscriptions = [
                _subscribe(conn, libvirt.VIR_DOMAIN_EVENT_ID_LIFECYCLE, self._on_event),
                _subscribe(conn, libvirt.VIR_DOMAIN_EVENT_ID_WATCHDOG, self._on_watchdog),
            ]
            if self._has_daemon:
                conn.setKeepAlive(_KEEPALIVE_S, _KEEPALIVE_MISSES)
                conn.registerCloseCallback(lambda *_: self._on_lost(), None)
        except libvirt.libvirtError as error:
            is_permanent = (
                error.get_error_code() in _PERMANENT_ERRORS or "Permission denied" in str(error)
            )
            kind = Unreachable if self._has_daemon and not is_permanent else BadSettings
            raise kind(f"cannot reach libvirt at {self._uri}: {error}") from None
        return conn

    def _close(self) -> None:
        """Release the connection, which libvirt closes once no other thread is using it."""
        conn, self._conn = self._conn, None
        if conn is None:
            return
        # Each callback holds the connection open, and a dead daemon cannot confirm their removal.
        for subscription in self._subscriptions:
            with suppress(libvirt.libvirtError):
                conn.domainEventDeregisterAny(subscription)
        with suppress(libvirt.libvirtError):
            conn.unregisterCloseCallback()


def _subscribe(conn: libvirt.virConnect, kind: int, callback: Callable[..., None]) -> int:
    """The callback is given the domain's name, and then the event's own arguments."""

    def forward(_: libvirt.virConnect, domain: libvirt.virDomain, *arguments: object) -> None:
        callback(domain.name(), *arguments[:-1])  # the last is the registration's own value

    return int(conn.domainEventRegisterAny(None, kind, forward, None))


@functools.cache
def _start_event_loop() -> None:
    """Once a process, and before its first connection."""

    def run() -> None:
        while True:
            libvirt.virEventRunDefaultImpl()

    libvirt.registerErrorHandler(lambda *_: None, None)  # or each error is also printed
    libvirt.virEventRegisterDefaultImpl()
    threading.Thread(target=run, name="libvirt-events", daemon=True).start()
