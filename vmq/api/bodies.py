"""Reads requests' bodies: within a size, without holding a thread, and not for ever."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import nullcontext
from http import HTTPStatus
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vmq.api.calls import MAX_ID, ByUser
from vmq.api.turns import turn_of
from vmq.control.files.staging import Staged
from vmq.model.errors import HTTP_STATUS, Invalid, TooLarge
from vmq.model.units import MIB, format_size, format_span
from vmq.settings.control import Limits
from vmq.store.receivers import Receiver, advance

_T = TypeVar("_T")


class BodyLimits:
    """Middleware. It raises `HTTPException`, since FastAPI turns any other into a plain 400."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        state = scope.setdefault("state", {})
        state["max_body_mib"] = self._limits.request_mib
        received_bytes, is_whole = 0, False

        async def receive_within_limits() -> Message:
            nonlocal received_bytes, is_whole
            if is_whole:  # the caller waits to hear that the client has left
                return await receive()
            if not received_bytes:
                _check_size(_content_length(scope), state["max_body_mib"])
            message = await self._unless_stalled(receive)
            received_bytes += len(message.get("body", b""))
            is_whole = not message.get("more_body")
            _check_size(received_bytes, state["max_body_mib"])
            return message

        return await self._app(scope, receive_within_limits, send)

    async def _unless_stalled(self, receive: Receive) -> Message:
        try:
            async with asyncio.timeout(self._limits.stall_s):
                return await receive()
        except TimeoutError:
            detail = f"no more of the request came for {format_span(self._limits.stall_s)}"
            raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, f"{detail}; send it again") from None


async def receive(
    request: Request, receiver: Receiver[_T], max_mib: int | None = None, *, converts: bool = False
) -> _T:
    """Give the body to a receiver. Only its steps run in a thread.

    Without `max_mib`, the receiver limits the size. If it `converts`, it does so after the body.
    It may take several steps for what comes after the body, and others go between them.
    """
    request.state.max_body_mib = max_mib
    blocks, turn = request.stream(), turn_of(request)
    try:
        finished = await run_in_threadpool(advance, receiver, None)
        while finished is None and (block := await anext(blocks, b"")):
            finished = await run_in_threadpool(advance, receiver, block)
        async with turn.converting() if converts and finished is None else nullcontext():
            while finished is None:
                run = run_in_threadpool if converts else turn.run
                finished = await run(advance, receiver, b"")
    except BaseException:
        with anyio.CancelScope(shield=True):
            await turn_of(request).run(receiver.close)
        raise
    return finished.result


async def _converting(_: ByUser, request: Request) -> AsyncIterator[None]:
    async with turn_of(request).converting():
        yield


Converts = Depends(_converting)
"""For a route that converts a file which is not its body."""


async def _declared_size(
    request: Request, size_bytes: Annotated[int, Query(ge=0, le=MAX_ID)] = 0
) -> int:
    return max(size_bytes, _content_length(request.scope))


DeclaredSize = Annotated[int, Depends(_declared_size)]
"""How many bytes an upload says that it has, or 0. It may turn out to have more."""


async def _staged(
    upload: Annotated[str | None, Query(pattern="^[0-9a-f]{32}$")] = None,
    upload_sha256: Annotated[str | None, Query(pattern="^[0-9a-fA-F]{64}$")] = None,
) -> Staged | None:
    if (upload is None) != (upload_sha256 is None):
        raise Invalid("give both upload and upload_sha256, or neither")
    return Staged(upload, upload_sha256.lower()) if upload and upload_sha256 else None


InStore = Annotated[Staged | None, Depends(_staged)]
"""An upload that has gone straight to the store, and that the request names in place of a body."""


def _content_length(scope: Scope) -> int:
    return int(Headers(scope=scope).get("Content-Length", 0))


def _check_size(size_bytes: int, max_mib: int | None) -> None:
    if max_mib is not None and size_bytes > max_mib * MIB:
        detail = f"the request is larger than the limit of {format_size(max_mib)}"
        raise HTTPException(HTTP_STATUS[TooLarge], detail)
