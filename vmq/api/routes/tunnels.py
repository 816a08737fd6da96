"""WebSockets to a guest's ports, and to a shell in it.

Bytes travel as binary messages. The client's first message is text: empty once the tunnel is open,
or else the error. If the error is an outage, or one of `exec` that may pass, the close code that
follows is 1013, "try again later".
"""

from functools import partial

from fastapi import APIRouter, WebSocket

from vmq.api import shells, tunnels
from vmq.api.calls import Id
from vmq.messaging.transfers import TUNNEL_PATH
from vmq.model.vms import GuestPort

router = APIRouter()


@router.websocket("/v1/vms/{vm}/tunnel/{port}")
async def client_end(socket: WebSocket, vm: str, port: GuestPort) -> None:
    await tunnels.serve_client(socket, vm, port, tunnels.splice)


@router.websocket("/v1/vms/{vm}/shell")
async def shell(
    socket: WebSocket, vm: str, rows: shells.Cells = 24, columns: shells.Cells = 80
) -> None:
    """Root's shell in a terminal. The text `{"rows": 24, "columns": 80}` resizes it."""
    carry = partial(shells.serve, size=shells.Size(rows=rows, columns=columns))
    await tunnels.serve_client(socket, vm, GuestPort.EXEC, carry)


@router.websocket(TUNNEL_PATH)
async def host_end(socket: WebSocket, operation: Id) -> None:
    await tunnels.serve_host(socket, operation)
