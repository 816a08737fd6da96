"""A two-way stream of bytes to a guest's console or ssh port, by way of the API."""

import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from vmq.client.discovery import Endpoint
from vmq.model.errors import Refused, Unreachable

_NOT_UPGRADED = 404
"""What the API answers to a plain GET of a WebSocket's path."""


class Tunnel:
    """One thread may send while another iterates, which ends when either side closes."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    def send(self, data: bytes) -> None:
        with suppress(ConnectionClosed):
            self._socket.send(data)

    def close(self) -> None:
        self._socket.close()

    def __iter__(self) -> Iterator[bytes]:
        with suppress(ConnectionClosed):
            while True:
                yield self._socket.recv(decode=False)


@contextmanager
def open_tunnel(endpoint: Endpoint, target: str) -> Iterator[Tunnel]:
    scheme, _, rest = endpoint.url.rstrip("/").partition("://")
    is_secure = scheme.lower() == "https"
    with ExitStack() as stack:
        try:
            opening = connect(
                f"{'wss' if is_secure else 'ws'}://{rest}{target}",
                additional_headers={"Authorization": f"Bearer {endpoint.token.strip()}"},
                ssl=ssl.create_default_context(cafile=endpoint.ca_file) if is_secure else None,
                proxy=True if is_secure else None,
                compression=None,
            )
            socket = stack.enter_context(opening)
            error = socket.recv(decode=True)
        except (OSError, WebSocketException) as cause:
            problem = f"cannot open a tunnel through {endpoint.url}: {cause}"
            if isinstance(cause, InvalidStatus) and cause.response.status_code == _NOT_UPGRADED:
                problem += "; a proxy must pass on the Upgrade and Connection headers"
            raise Unreachable(problem) from None
        if error:
            raise Refused(error)
        yield Tunnel(socket)
