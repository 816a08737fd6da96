"""Has a host open a WebSocket to the API for one of a guest's ports.

Hosts only connect outwards, so this works wherever the API can be reached. If the host reaches
another API than the client did, the two pass the bytes on through `relay`.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

import anyio
from fastapi import WebSocket, WebSocketDisconnect, status
from fastapi.responses import JSONResponse

from vmq.api.calls import Call, Server, accept, bearer_of
from vmq.api.errors import describe_error
from vmq.api.relay import Relays
from vmq.api.turns import turn_of
from vmq.control.core import access
from vmq.control.jobs import tunnels, vms
from vmq.control.jobs.lookup import find_vm
from vmq.control.jobs.tunnels import RelayedTunnel
from vmq.control.jobs.views import find_operation
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.vms import GuestPort

_T = TypeVar("_T")

GONE = (WebSocketDisconnect, RuntimeError)
"""What a WebSocket raises once either side has closed it."""

_TIMEOUT_S = 30
_TRY_AGAIN = status.WS_1013_TRY_AGAIN_LATER


class End(Protocol):
    """One side of a tunnel."""

    async def send(self, data: bytes) -> None:
        """If the side has gone, `receive` says so."""

    async def receive(self) -> bytes:
        """Return b"" at the end."""


@dataclass(frozen=True)
class _SocketEnd:
    socket: WebSocket

    async def send(self, data: bytes) -> None:
        with suppress(*GONE):
            await self.socket.send_bytes(data)

    async def receive(self) -> bytes:
        with suppress(*GONE):
            return (await self.socket.receive()).get("bytes") or b""
        return b""


@dataclass
class _Tunnel:
    host: str
    host_socket: WebSocket | None = None
    closed: asyncio.Event = field(default_factory=asyncio.Event)


async def serve_client(
    client: WebSocket,
    vm: str,
    port: GuestPort,
    carry: Callable[[WebSocket, End], Awaitable[None]],
) -> None:
    """Give the client's socket and the host's end to `carry`, or tell the client why not."""
    await accept(client)
    open_tunnels, number = _tunnels_by_operation(client), None
    close_code = status.WS_1000_NORMAL_CLOSURE
    try:
        with anyio.fail_after(_TIMEOUT_S):
            call, job = await turn_of(client).run(_check_client, client, vm, port)
            if port is GuestPort.EXEC:
                close_code = _TRY_AGAIN
            number, host = await _await_answer(client, job, partial(_begin_opening, call, vm, port))
            tunnel = open_tunnels[number] = _Tunnel(host)
            relayed = await _await_answer(client, job, partial(_find_if_open, call, number))
        if tunnel.host_socket:
            await carry(client, _SocketEnd(tunnel.host_socket))
        else:
            async with _relays(client).open(relayed, is_hosts_end=False) as host_end:
                await carry(client, host_end)
    except TimeoutError:
        await _refuse(client, f"the host of {vm} did not open the tunnel", close_code)
    except VmqError as error:
        may_pass = isinstance(error, Unreachable)
        await _refuse(client, describe_error(error)[1], _TRY_AGAIN if may_pass else close_code)
    finally:
        if number is not None:
            open_tunnels.pop(number).closed.set()


async def serve_host(socket: WebSocket, operation: int) -> None:
    try:
        host = await turn_of(socket).run(_authenticate_host, socket)
        if (tunnel := _tunnels_by_operation(socket).get(operation)) is None:
            return await _relay_host(socket, host, operation)
    except Unreachable as error:  # the host passes the reason on, or tries another API
        code, reason = describe_error(error)
        return await socket.send_denial_response(JSONResponse({"detail": reason}, code))
    except VmqError:
        return await socket.close()
    if tunnel.host != host or tunnel.host_socket:
        return await socket.close()
    tunnel.host_socket = socket
    await socket.accept()
    await tunnel.closed.wait()
    return None


async def splice(client: WebSocket, host: End) -> None:
    """Say that the tunnel is open, and pass bytes both ways until either side closes."""
    with suppress(*GONE):
        await client.send_text("")
    await _join(_SocketEnd(client), host)


async def _relay_host(socket: WebSocket, host: str, operation: int) -> None:
    """The host reports that the tunnel is open only once this API listens for the other."""
    relayed = await turn_of(socket).run(_find_for_host, socket, host, operation)
    async with _relays(socket).open(relayed, is_hosts_end=True) as client_end:
        await socket.accept()
        await _join(client_end, _SocketEnd(socket))


async def _join(one: End, other: End) -> None:
    async with anyio.create_task_group() as both:

        async def pump(source: End, sink: End) -> None:
            while data := await source.receive():
                await sink.send(data)
            both.cancel_scope.cancel()

        both.start_soon(pump, one, other)
        both.start_soon(pump, other, one)


async def _refuse(client: WebSocket, reason: str, close_code: int) -> None:
    with suppress(*GONE):
        await client.send_text(reason)
        await client.close(close_code)


async def _await_answer(socket: WebSocket, job: int, ask: Callable[[], _T | None]) -> _T:
    """Ask in a thread, now and after each change of the job."""
    with _server(socket).waiters.subscribe(job) as changed:
        while (answer := await turn_of(socket).run(ask)) is None:
            await changed.wait()
            changed.clear()
        return answer


def _server(socket: WebSocket) -> Server:
    server: Server = socket.app.state.server
    return server


def _relays(socket: WebSocket) -> Relays:
    relays: Relays = socket.app.state.relays
    return relays


def _tunnels_by_operation(socket: WebSocket) -> dict[int, _Tunnel]:
    open_tunnels: dict[int, _Tunnel] = socket.app.state.open_tunnels
    return open_tunnels


def _check_client(socket: WebSocket, ref: str, port: GuestPort) -> tuple[Call, int]:
    """Return the call, and the id of the VM's job."""
    with _server(socket).plane.read() as tx:
        caller = access.authenticate(tx, bearer_of(socket))
        vm = find_vm(tx, caller, ref)
        if port is GuestPort.EXEC:
            vms.check_sessions(caller, vm)
        return Call(_server(socket), caller), vm.job.id


def _authenticate_host(socket: WebSocket) -> str:
    with _server(socket).plane.read() as tx:
        return access.authenticate_host(tx, bearer_of(socket))


def _begin_opening(call: Call, ref: str, port: GuestPort) -> tuple[int, str] | None:
    """A VM has one operation at a time, so two tunnels that are asked for at once take turns."""
    with call.write() as tx:
        operation = vms.open_tunnel(tx, call.caller, find_vm(tx, call.caller, ref), port)
        return (operation.id, operation.host) if operation else None


def _find_if_open(call: Call, number: int) -> RelayedTunnel | None:
    with call.read() as tx:
        operation = find_operation(tx, call.caller, number)
        if operation.error:
            raise Refused(f"the tunnel could not be opened: {operation.error}")
        return None if operation.ended_at is None else tunnels.for_client(tx, operation)


def _find_for_host(socket: WebSocket, host: str, number: int) -> RelayedTunnel:
    with _server(socket).plane.read() as tx:
        return tunnels.for_host(tx, host, number)
