"""A two-way stream of bytes to one of a guest's ports, by way of the API."""

import ssl
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from vmq.client.connection import Connection
from vmq.client.discovery import Endpoint
from vmq.client.failover import Attempt
from vmq.messaging.keepalive import keep_alive
from vmq.messaging.websocket_frames import send_in_frames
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
            send_in_frames(self._socket, data)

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
def open_tunnel(api: Connection, target: str) -> Iterator[Tunnel]:
    """A tunnel that an API was still opening when it failed has carried nothing, and is dropped."""
    with ExitStack() as stack:

        def ask(attempt: Attempt) -> tuple[ClientConnection, str]:
            try:
                socket = stack.enter_context(_connect(api.endpoint, attempt.url, target))
                keep_alive(socket.socket)
                return socket, socket.recv(decode=True)
            except (OSError, WebSocketException) as cause:
                problem = f"cannot open a tunnel through {attempt.url}: {cause}"
                if isinstance(cause, InvalidStatus) and cause.response.status_code == _NOT_UPGRADED:
                    problem += "; a proxy must pass on the Upgrade and Connection headers"
                raise Unreachable(problem) from None

        api.find_ready_api()
        socket, error = api.failover.run(ask, is_repeatable=True)
        if error:
            with suppress(ConnectionClosed):
                socket.recv()
            raise (TryAgain if socket.close_code == CloseCode.TRY_AGAIN_LATER else Refused)(error)
        yield Tunnel(socket)


def _connect(endpoint: Endpoint, url: str, target: str) -> AbstractContextManager[ClientConnection]:
    scheme, _, rest = url.partition("://")
    is_secure = scheme.lower() == "https"
    return connect(
        f"{'wss' if is_secure else 'ws'}://{rest}{target}",
        additional_headers={"Authorization": f"Bearer {endpoint.token.strip()}"},
        ssl=ssl.create_default_context(cafile=endpoint.ca_file) if is_secure else None,
        proxy=True if is_secure else None,
        compression=None,
    )
