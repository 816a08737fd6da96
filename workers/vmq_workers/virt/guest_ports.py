"""Streams to a running guest's serial console, display and ssh port."""

import socket
import time
from contextlib import suppress
from xml.etree.ElementTree import fromstring

import libvirt
import libvirt_qemu

from vmq_workers.virt.hypervisor import HypervisorError

_BLOCK_BYTES = 65536
_WOULD_BLOCK = -2
_POLL_S = 0.02
_SSH_PORT = 22


class Console:
    """Polled, because a libvirt stream that blocks cannot be closed from another thread."""

    def __init__(self, domain: libvirt.virDomain) -> None:
        self._stream = domain.connect().newStream(libvirt.VIR_STREAM_NONBLOCK)
        self._is_open = True
        domain.openConsole(None, self._stream, libvirt.VIR_DOMAIN_CONSOLE_FORCE)

    def read(self) -> bytes:
        with suppress(libvirt.libvirtError):
            while self._is_open:
                if (data := self._stream.recv(_BLOCK_BYTES)) != _WOULD_BLOCK:
                    return bytes(data)
                time.sleep(_POLL_S)
        return b""

    def write(self, data: bytes) -> None:
        with suppress(libvirt.libvirtError):  # the reader finds out
            while data and self._is_open:
                if (sent := self._stream.send(data)) == _WOULD_BLOCK:
                    time.sleep(_POLL_S)
                else:
                    data = data[sent:]

    def close(self) -> None:
        self._is_open = False
        with suppress(libvirt.libvirtError):
            self._stream.abort()


class SocketStream:
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    @property
    def is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def read(self) -> bytes:
        with suppress(OSError):
            return self._socket.recv(_BLOCK_BYTES)
        return b""

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # the reader finds out
            self._socket.sendall(data)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


class DisplayPort(SocketStream):
    """QEMU takes one end of a socket pair as a VNC client that has logged in."""

    def __init__(self, domain: libvirt.virDomain) -> None:
        descriptor = domain.openGraphicsFD(0, libvirt.VIR_DOMAIN_OPEN_GRAPHICS_SKIPAUTH)
        connected = socket.socket(fileno=descriptor)
        connected.setblocking(True)
        super().__init__(connected)


class SshPort(SocketStream):
    """Through the user-mode network, by a forward on loopback that lasts until it is used."""

    def __init__(self, domain: libvirt.virDomain) -> None:
        alias = fromstring(domain.XMLDesc()).find("devices/interface[@type='user']/alias")
        if alias is None:
            raise HypervisorError("the guest has no interface on a user-mode network")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        forward = f"host{alias.get('name')} tcp:127.0.0.1:{port}"
        if error_text := _ask(domain, f"hostfwd_add {forward}-:{_SSH_PORT}"):
            raise HypervisorError(f"QEMU: {error_text}")
        try:
            super().__init__(socket.create_connection(("127.0.0.1", port)))
        finally:
            # QEMU accepts in the loop that also serves its monitor, so it has accepted by the time
            # that it answers this.
            _ask(domain, "info status")
            _ask(domain, f"hostfwd_remove {forward}")


def _ask(domain: libvirt.virDomain, command: str) -> str:
    flags = libvirt_qemu.VIR_DOMAIN_QEMU_MONITOR_COMMAND_HMP
    return str(libvirt_qemu.qemuMonitorCommand(domain, command, flags)).strip()
