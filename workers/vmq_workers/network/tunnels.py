"""Relays one of a guest's ports to the API, over a WebSocket that the host opens."""

import ssl
import threading
from contextlib import closing, suppress

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from vmq.model.errors import VmqError
from vmq_workers.virt.hypervisor import GuestStream


def relay(stream: GuestStream, url: str, token: str, trust: ssl.SSLContext) -> None:
    """Return once connected. The stream is closed when either end goes away."""
    try:
        socket = connect(
            f"ws{url.removeprefix('http')}",
            additional_headers={"Authorization": f"Bearer {token}"},
            ssl=trust if url.startswith("https") else None,
            proxy=None,
            compression=None,
        )
    except (OSError, WebSocketException) as error:
        stream.close()
        raise VmqError(f"the API did not take the tunnel: {error}") from None
    for pump in (_outwards, _inwards):
        threading.Thread(target=pump, args=(stream, socket), name="tunnel", daemon=True).start()


def _outwards(stream: GuestStream, socket: ClientConnection) -> None:
    with closing(socket), suppress(ConnectionClosed):
        while data := stream.read():
            socket.send(data)


def _inwards(stream: GuestStream, socket: ClientConnection) -> None:
    with closing(stream), suppress(ConnectionClosed):
        while True:
            stream.write(socket.recv(decode=False))
