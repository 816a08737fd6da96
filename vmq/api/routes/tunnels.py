"""Joins a person's WebSocket to the one that a host opens to a guest's console or ssh port.

Hosts only ever dial out, so this works wherever the API can be reached. Bytes travel as binary
messages. The person's first message is text: empty once the tunnel is open, or else the error.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from starlette.concurrency import run_in_threadpool

from vmq.api.calls import Call, Server, bearer_of
from vmq.control.core import access
from vmq.control.jobs import vms
from vmq.control.jobs.views import find_operation
from vmq.messaging.transfers import TUNNEL_PATH
from vmq.model.errors import Refused, VmqError
from vmq.model.vms import GuestPort

router = APIRouter()

_PATIENCE_S = 30
_PAUSE_S = 0.05


@dataclass
class _Meeting:
    host: str
    far_end: WebSocket | None = None
    is_over: asyncio.Event = field(default_factory=asyncio.Event)


def _meetings(socket: WebSocket) -> dict[int, _Meeting]:
    meetings: dict[int, _Meeting] = socket.app.state.meetings
    return meetings


@router.websocket("/v1/vms/{vm}/tunnel/{door}")
async def person_end(socket: WebSocket, vm: str, door: GuestPort) -> None:
    await socket.accept()
    meetings, number = _meetings(socket), None
    try:
        with anyio.fail_after(_PATIENCE_S):
            call = await run_in_threadpool(_call, socket)
            while (ordered := await run_in_threadpool(_order, call, vm, door)) is None:
                await anyio.sleep(_PAUSE_S)
            number, host = ordered
            meeting = meetings[number] = _Meeting(host)
            while not await run_in_threadpool(_is_open, call, number) or not meeting.far_end:
                await anyio.sleep(_PAUSE_S)
        await socket.send_text("")
        await _splice(socket, meeting.far_end)
    except (VmqError, TimeoutError) as error:
        with suppress(WebSocketDisconnect):
            await socket.send_text(str(error) or f"the host of {vm} did not open the tunnel")
    finally:
        if number is not None:
            meetings.pop(number).is_over.set()


@router.websocket(TUNNEL_PATH)
async def host_end(socket: WebSocket, operation: int) -> None:
    try:
        host = await run_in_threadpool(_host, socket)
    except VmqError:
        return await socket.close()
    await anyio.sleep(0 if operation in _meetings(socket) else 10 * _PAUSE_S)  # it may be quicker
    meeting = _meetings(socket).get(operation)
    if meeting is None or meeting.host != host or meeting.far_end:
        return await socket.close()
    await socket.accept()
    meeting.far_end = socket
    await meeting.is_over.wait()
    return None


def _call(socket: WebSocket) -> Call:
    server: Server = socket.app.state.server
    with server.plane.read() as tx:
        return Call(server, access.authenticate(tx, bearer_of(socket)))


def _host(socket: WebSocket) -> str:
    with socket.app.state.server.plane.read() as tx:
        return access.authenticate_host(tx, bearer_of(socket))


def _order(call: Call, ref: str, door: GuestPort) -> tuple[int, str] | None:
    """A VM has one operation at a time, so two tunnels that are asked for at once take turns."""
    with call.write() as tx:
        operation = vms.open_tunnel(tx, access.find_vm(tx, call.caller, ref), door)
        return (operation.id, operation.host) if operation else None


def _is_open(call: Call, number: int) -> bool:
    with call.read() as tx:
        operation = find_operation(tx, call.caller, number)
        if operation.error:
            raise Refused(f"the tunnel could not be opened: {operation.error}")
        return operation.ended_at is not None


async def _splice(one: WebSocket, other: WebSocket) -> None:
    async with anyio.create_task_group() as both:

        async def pump(source: WebSocket, sink: WebSocket) -> None:
            with suppress(WebSocketDisconnect, RuntimeError):  # the latter if the sink has closed
                while data := (await source.receive()).get("bytes"):
                    await sink.send_bytes(data)
            both.cancel_scope.cancel()

        both.start_soon(pump, one, other)
        both.start_soon(pump, other, one)
