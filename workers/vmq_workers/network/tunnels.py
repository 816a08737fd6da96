"""Relays one of a guest's ports to the API, over a WebSocket that the host opens."""

import json
import ssl
import threading
from contextlib import ExitStack, closing, suppress
from functools import partial

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from vmq.messaging.keepalive import keep_alive
from vmq.messaging.websocket_frames import send_in_frames
from vmq.model.addresses import Addresses
from vmq.model.errors import VmqError
from vmq_workers.virt.hypervisor import GuestStream

_OPEN_TIMEOUT_S = 10.0
_OPEN_BEFORE_NEXT_S = 4.0


def relay(
    stream: GuestStream, addresses: Addresses, path: str, token: str, trust: ssl.SSLContext
) -> None:
    """Return once connected. The stream is closed when either end goes away."""
    connection = ExitStack()
    try:
        socket = _connect(connection, addresses, path, token, trust)
    except VmqError:
        stream.close()
        raise
    for pump in (partial(_outwards, connection), _inwards):
        threading.Thread(target=pump, args=(stream, socket), name="tunnel", daemon=True).start()


def _connect(
    connection: ExitStack, addresses: Addresses, path: str, token: str, trust: ssl.SSLContext
) -> ClientConnection:
    urls, causes = addresses.in_turn(), []
    for url in urls:
        try:
            connecting = connect(
                f"ws{url.removeprefix('http')}{path}",
                additional_headers={"Authorization": f"Bearer {token}"},
                ssl=trust if url.startswith("https") else None,
                proxy=None,
                compression=None,
                open_timeout=_OPEN_TIMEOUT_S if url == urls[-1] else _OPEN_BEFORE_NEXT_S,
            )
            socket = connection.enter_context(connecting)
            keep_alive(socket.socket)
        except (OSError, WebSocketException) as error:
            addresses.note_failure(url)
            causes.append(_describe(error))
        else:
            return socket
    raise VmqError(f"the API did not take the tunnel: {'; '.join(dict.fromkeys(causes))}")


def _describe(error: Exception) -> str:
    if isinstance(error, InvalidStatus):
        with suppress(ValueError, LookupError, TypeError):  # the answer is a proxy's
            return str(json.loads(error.response.body)["detail"])
    return str(error)


def _outwards(connection: ExitStack, stream: GuestStream, socket: ClientConnection) -> None:
    with connection, suppress(ConnectionClosed):
        while data := stream.read():
            send_in_frames(socket, data)


def _inwards(stream: GuestStream, socket: ClientConnection) -> None:
    with closing(stream), suppress(ConnectionClosed):
        while True:
            stream.write(socket.recv(decode=False))
