"""Has a host open a WebSocket to the API for one of a guest's ports.

Hosts only connect outwards, so this works wherever the API can be reached.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from fastapi import WebSocket, WebSocketDisconnect, status
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import Call, Server, accept, bearer_of
from vmq.control.core import access
from vmq.control.jobs import vms
from vmq.control.jobs.lookup import find_vm
from vmq.control.jobs.views import find_operation
from vmq.model.errors import Refused, VmqError
from vmq.model.vms import GuestPort

GONE = (WebSocketDisconnect, RuntimeError)
"""What a WebSocket raises once either side has closed it."""

_TIMEOUT_S = 30
_POLL_S = 0.05


@dataclass
class _Tunnel:
    host: str
    host_socket: WebSocket | None = None
    closed: asyncio.Event = field(default_factory=asyncio.Event)


async def serve_client(
    client: WebSocket,
    vm: str,
    port: GuestPort,
    carry: Callable[[WebSocket, WebSocket], Awaitable[None]],
) -> None:
    """Give the client's socket and the host's to `carry`, or tell the client what went wrong."""
    await accept(client)
    open_tunnels, number = _tunnels_by_operation(client), None
    close_code = status.WS_1000_NORMAL_CLOSURE
    try:
        with anyio.fail_after(_TIMEOUT_S):
            call = await run_in_threadpool(_authenticate_user, client)
            if port is GuestPort.EXEC:
                await run_in_threadpool(_check_sessions, call, vm)
                close_code = status.WS_1013_TRY_AGAIN_LATER
            while (begun := await run_in_threadpool(_begin_opening, call, vm, port)) is None:
                await anyio.sleep(_POLL_S)
            number, host = begun
            tunnel = open_tunnels[number] = _Tunnel(host)
            while not await run_in_threadpool(_is_open, call, number) or not tunnel.host_socket:
                await anyio.sleep(_POLL_S)
        await carry(client, tunnel.host_socket)
    except (VmqError, TimeoutError) as error:
        with suppress(*GONE):
            await client.send_text(str(error) or f"the host of {vm} did not open the tunnel")
            await client.close(close_code)
    finally:
        if number is not None:
            open_tunnels.pop(number).closed.set()


async def serve_host(socket: WebSocket, operation: int) -> None:
    try:
        host = await run_in_threadpool(_authenticate_host, socket)
    except VmqError:
        return await socket.close()
    if operation not in _tunnels_by_operation(socket):
        await anyio.sleep(10 * _POLL_S)  # the host may connect before the tunnel is registered
    tunnel = _tunnels_by_operation(socket).get(operation)
    if tunnel is None or tunnel.host != host or tunnel.host_socket:
        return await socket.close()
    await socket.accept()
    tunnel.host_socket = socket
    await tunnel.closed.wait()
    return None


async def splice(client: WebSocket, host: WebSocket) -> None:
    """Say that the tunnel is open, and pass bytes both ways until either side closes."""
    await client.send_text("")
    async with anyio.create_task_group() as both:

        async def pump(source: WebSocket, sink: WebSocket) -> None:
            with suppress(*GONE):
                while data := (await source.receive()).get("bytes"):
                    await sink.send_bytes(data)
            both.cancel_scope.cancel()

        both.start_soon(pump, client, host)
        both.start_soon(pump, host, client)


def _tunnels_by_operation(socket: WebSocket) -> dict[int, _Tunnel]:
    open_tunnels: dict[int, _Tunnel] = socket.app.state.open_tunnels
    return open_tunnels


def _authenticate_user(socket: WebSocket) -> Call:
    server: Server = socket.app.state.server
    with server.plane.read() as tx:
        return Call(server, access.authenticate(tx, bearer_of(socket)))


def _authenticate_host(socket: WebSocket) -> str:
    with socket.app.state.server.plane.read() as tx:
        return access.authenticate_host(tx, bearer_of(socket))


def _check_sessions(call: Call, ref: str) -> None:
    with call.read() as tx:
        vms.check_sessions(call.caller, find_vm(tx, call.caller, ref))


def _begin_opening(call: Call, ref: str, port: GuestPort) -> tuple[int, str] | None:
    """A VM has one operation at a time, so two tunnels that are asked for at once take turns."""
    with call.write() as tx:
        operation = vms.open_tunnel(tx, call.caller, find_vm(tx, call.caller, ref), port)
        return (operation.id, operation.host) if operation else None


def _is_open(call: Call, number: int) -> bool:
    with call.read() as tx:
        operation = find_operation(tx, call.caller, number)
        if operation.error:
            raise Refused(f"the tunnel could not be opened: {operation.error}")
        return operation.ended_at is not None
