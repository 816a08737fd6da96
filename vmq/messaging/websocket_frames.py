"""Sends a stream of bytes over a WebSocket, without holding up what comes the other way.

The `websockets` client has one lock for both directions, and keeps it while a send waits for a
slow reader. So the waiting is done here, and each frame is small enough for the room that is free.
"""

import select
from contextlib import suppress

from websockets.protocol import State
from websockets.sync.client import ClientConnection

_FRAME_BYTES = 64 * 1024
_CHECK_EVERY_MS = 1000
"""A socket that another thread closes does not wake `poll`."""


def send_in_frames(connection: ClientConnection, data: bytes) -> None:
    """Raise `ConnectionClosed` once either side has closed."""
    for start in range(0, len(data), _FRAME_BYTES):
        _await_room(connection)
        connection.send(data[start : start + _FRAME_BYTES])


def _await_room(connection: ClientConnection) -> None:
    room = select.poll()
    with suppress(ValueError):  # the socket is closed, and the send will say so
        room.register(connection.socket, select.POLLOUT)
        while connection.state is State.OPEN and not room.poll(_CHECK_EVERY_MS):
            pass
