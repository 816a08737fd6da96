"""Has the kernel end a connection whose other machine has vanished, in about ten seconds."""

import socket
from typing import Any

_TIMINGS = {"TCP_KEEPIDLE": 4, "TCP_KEEPALIVE": 4, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}
"""macOS has the second name for the first."""


def keep_alive(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in _TIMINGS.keys() & vars(socket).keys():
        connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _TIMINGS[name])


def _trace(event: str, info: dict[str, Any]) -> None:
    if event == "connection.connect_tcp.complete":
        keep_alive(info["return_value"].get_extra_info("socket"))


KEEP_ALIVE = {"trace": _trace}
"""The `extensions` of an httpx request. Given a transport instead, httpx would ignore proxies."""
