"""A shell in a guest, for a browser: the API speaks SSH for it, as `vmq exec` would."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import anyio
import anyio.to_thread
import paramiko
from fastapi import WebSocket
from pydantic import BaseModel, Field, ValidationError

from vmq.api.tunnels import GONE, End
from vmq.client.guest_channel import log_in
from vmq.model.commands import WORK
from vmq.model.errors import Refused, VmqError
from vmq.model.units import MINUTE_S, format_span

_T = TypeVar("_T")

Cells = Annotated[int, Field(ge=1, le=1000)]

_SHELL = f'cd /{WORK} 2> /dev/null; unset SSH_ORIGINAL_COMMAND; exec "${{SHELL:-/bin/sh}}" -l'
_TERM = "xterm-256color"
_BOOT_TIMEOUT_S = 5 * MINUTE_S
_BLOCK_BYTES = 64 * 1024
_MIN_WAIT_S = 1.0
"""paramiko would have an idle shell wake the event loop ten times a second."""
_SSH_ERRORS = (paramiko.SSHException, EOFError, OSError)


class Size(BaseModel):
    rows: Cells
    columns: Cells


class _HostLink:
    """The host's end, for paramiko's threads."""

    def __init__(self, end: End) -> None:
        self._end = end
        self._loop = asyncio.get_running_loop()

    def send(self, data: bytes) -> None:
        with suppress(*GONE):  # the reader finds out
            self._await(self._end.send(data))

    def receive(self, timeout_s: float) -> bytes:
        with suppress(*GONE):
            arrival = asyncio.wait_for(self._end.receive(), max(timeout_s, _MIN_WAIT_S))
            return self._await(arrival)
        return b""

    def _await(self, work: Coroutine[Any, Any, _T]) -> _T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


async def serve(browser: WebSocket, host: End, size: Size) -> None:
    """Until the shell exits or either side leaves. The login ends with the tunnel."""
    channel = await _start_unless_left(browser, _HostLink(host), size)
    if channel is None:
        return
    async with anyio.create_task_group() as both:

        async def until_over(carry: Callable[..., Coroutine[Any, Any, None]]) -> None:
            with suppress(*GONE, *_SSH_ERRORS, ValidationError):
                await carry(browser, channel)
            both.cancel_scope.cancel()

        both.start_soon(until_over, _carry_keys)
        both.start_soon(until_over, _carry_output)
    with suppress(*GONE):
        await browser.close()


async def _start_unless_left(
    browser: WebSocket, link: _HostLink, size: Size
) -> paramiko.Channel | None:
    """A guest has few channels, so a browser that leaves while it boots must not keep one."""
    outcome: paramiko.Channel | VmqError | None = None
    async with anyio.create_task_group() as both:

        async def watch() -> None:
            while (await browser.receive())["type"] != "websocket.disconnect":
                pass
            both.cancel_scope.cancel()

        both.start_soon(watch)
        try:
            outcome = await _in_thread(_start, link, size)
        except VmqError as error:
            outcome = error  # raised outside the task group, which would wrap it
        both.cancel_scope.cancel()
    if isinstance(outcome, VmqError):
        raise outcome
    return outcome


def _start(link: _HostLink, size: Size) -> paramiko.Channel:
    deadline = time.monotonic() + _BOOT_TIMEOUT_S

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise Refused(
                f"the VM did not answer within {format_span(_BOOT_TIMEOUT_S)}; its image needs "
                "cloud-init and OpenSSH's server"
            )

    transport = log_in(link, "the VM", check_time)
    try:
        channel = transport.open_session()
        channel.get_pty(_TERM, size.columns, size.rows)
        channel.exec_command(_SHELL)
    except _SSH_ERRORS as error:
        raise Refused(f"the VM did not start a shell: {error}") from None
    return channel


async def _carry_keys(browser: WebSocket, channel: paramiko.Channel) -> None:
    while (message := await browser.receive())["type"] != "websocket.disconnect":
        if keys := message.get("bytes"):
            await _in_thread(channel.sendall, keys)
        elif text := message.get("text"):
            size = Size.model_validate_json(text)
            await _in_thread(channel.resize_pty, size.columns, size.rows)


async def _carry_output(browser: WebSocket, channel: paramiko.Channel) -> None:
    await browser.send_text("")
    while output := await _in_thread(channel.recv, _BLOCK_BYTES):
        await browser.send_bytes(output)


async def _in_thread(work: Callable[..., _T], *arguments: object) -> _T:
    """A shell waits for hours, so it does not count against the threads that serve requests."""
    unlimited = anyio.CapacityLimiter(math.inf)
    return await anyio.to_thread.run_sync(
        work, *arguments, abandon_on_cancel=True, limiter=unlimited
    )
