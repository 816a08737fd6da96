"""SSH to the sshd that a guest starts on one of its virtio channels, through a tunnel.

Whoever may open the tunnel may log in, so each connection makes a key and names it to the guest.
The cluster vouches for the guest, whose host key is therefore not checked.
"""

import logging
import time
from collections.abc import Callable
from typing import Protocol

import paramiko

from vmq.model.errors import Refused, Unreachable

_PROMPT = b"vmq: ready"
_ERROR = b"vmq: error "
_BLANK_LINE = b" " * 63 + b"\n"
"""It has the guest prompt again, and ends an sshd that missed the end of its own client."""
_MAX_LINE_BYTES = 65536
_LOGIN_S = 120.0

_LOG = "vmq.client.ssh"
logging.getLogger(_LOG).addHandler(logging.NullHandler())  # or a lost connection prints a traceback


class SessionLost(Unreachable):
    """The connection to a guest has ended before its work did."""


class _Tunnel(Protocol):
    def send(self, data: bytes) -> None: ...

    def receive(self, timeout_s: float) -> bytes:
        """Return b"" at the end, and raise `TimeoutError` if nothing has come."""


class _Socket:
    """As much of a socket as paramiko uses."""

    def __init__(self, tunnel: _Tunnel) -> None:
        self._tunnel = tunnel
        self._timeout_s = 1.0
        self._closed = False
        self.unread = b""

    def settimeout(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s

    def send(self, data: bytes) -> int:
        self._tunnel.send(data)
        return len(data)

    def recv(self, max_bytes: int) -> bytes:
        data = self.unread or self._tunnel.receive(self._timeout_s)
        if _PROMPT in data:  # the channel outlasts its sshd, and even a reboot
            return b""
        self.unread = data[max_bytes:]
        return data[:max_bytes]

    def close(self) -> None:
        """The tunnel's owner closes that."""
        self._closed = True

    def read_line(self, on_silence: Callable[[], None]) -> bytes:
        while b"\n" not in self.unread:
            try:
                data = self._tunnel.receive(self._timeout_s)
            except TimeoutError:
                on_silence()
                continue
            if not data:
                raise SessionLost("the channel was closed")
            self.unread = self.unread[-_MAX_LINE_BYTES:] + data
        line, _, self.unread = self.unread.partition(b"\n")
        return line


def log_in(tunnel: _Tunnel, vm: str, on_silence: Callable[[], None]) -> paramiko.Transport:
    """`on_silence` is called each second while the guest has not answered, and may raise."""
    socket, key = _Socket(tunnel), paramiko.ECDSAKey.generate()
    socket.send(_BLANK_LINE)
    while not socket.read_line(on_silence).endswith(_PROMPT):
        pass  # the last words of an earlier session
    socket.send(f"vmq-key {key.get_name()} {key.get_base64()}\n".encode())
    _await_sshd(socket, vm)

    transport = paramiko.Transport(socket)  # type: ignore[arg-type]
    transport.set_log_channel(_LOG)
    transport.handshake_timeout = transport.auth_timeout = _LOGIN_S
    try:
        transport.start_client(timeout=_LOGIN_S)
        transport.auth_publickey("root", key)
    except (paramiko.SSHException, EOFError, OSError) as error:
        is_refusal = transport.is_active()
        transport.close()
        if is_refusal:
            raise Refused(f"the sshd of {vm} does not let root in: {error}") from None
        raise SessionLost(f"the login was cut short: {error}") from None
    return transport


def _await_sshd(socket: _Socket, vm: str) -> None:
    deadline = time.monotonic() + _LOGIN_S

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise SessionLost("its sshd did not start")

    while not (line := socket.read_line(check_time)).startswith(b"SSH-"):
        if line.startswith(_ERROR):
            cause = line.removeprefix(_ERROR).decode(errors="replace").strip()
            raise Refused(f"cannot run anything in {vm}: {cause[:300]}")
    socket.unread = line + b"\n" + socket.unread
