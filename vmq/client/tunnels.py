"""A two-way stream of bytes to one of a guest's ports, by way of the API."""

import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from vmq.client.discovery import Endpoint
from vmq.model.errors import Refused, Unreachable

_NOT_UPGRADED = 404
"""What the API answers to a plain GET of a WebSocket's path."""


class TryAgain(Refused):
    """The tunnel cannot be opened now, for a reason that may pass."""


class Tunnel:
    """One thread may send while another iterates, which ends when either side closes."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    def send(self, data: bytes) -> None:
        with suppress(ConnectionClosed):
            self._socket.send(data)

    def receive(self, timeout_s: float) -> bytes:
        """Return b"" at the end, and raise `TimeoutError` if nothing has come."""
        with suppress(ConnectionClosed):
            return self._socket.recv(timeout_s, decode=False)
        return b""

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
            with suppress(ConnectionClosed):
                socket.recv()
            raise (TryAgain if socket.close_code == CloseCode.TRY_AGAIN_LATER else Refused)(error)
        yield Tunnel(socket)
