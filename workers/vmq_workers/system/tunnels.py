"""Carries a line into a guest to the API, over a WebSocket that the host opens."""

import ssl
import threading
from contextlib import closing, suppress

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from vmq.model.errors import VmqError
from vmq_workers.virt.hypervisor import Line


def relay(line: Line, url: str, token: str, trust: ssl.SSLContext) -> None:
    """Return once connected. The line is closed when either end goes away."""
    try:
        socket = connect(
            f"ws{url.removeprefix('http')}",
            additional_headers={"Authorization": f"Bearer {token}"},
            ssl=trust if url.startswith("https") else None,
            proxy=None,
            compression=None,
        )
    except (OSError, WebSocketException) as error:
        line.close()
        raise VmqError(f"the API did not take the tunnel: {error}") from None
    for pump in (_outwards, _inwards):
        threading.Thread(target=pump, args=(line, socket), name="tunnel", daemon=True).start()


def _outwards(line: Line, socket: ClientConnection) -> None:
    with closing(socket), suppress(ConnectionClosed):
        while data := line.read():
            socket.send(data)


def _inwards(line: Line, socket: ClientConnection) -> None:
    with closing(line), suppress(ConnectionClosed):
        while True:
            line.write(socket.recv(decode=False))
