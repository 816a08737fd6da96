"""Refuses an oversized request before it is read into memory."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vmq.model.errors import HTTP_STATUS, TooLarge
from vmq.model.units import MIB, format_size


class BodyLimit:
    def __init__(self, app: ASGIApp, max_mib: int) -> None:
        self._app = app
        self._max_mib = max_mib

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            is_exempt = scope.get("state", {}).get("limits_its_body")
            if received_bytes > self._max_mib * MIB and not is_exempt:
                # FastAPI turns any other exception in reading a body into a plain 400.
                detail = f"the request is larger than the limit of {format_size(self._max_mib)}"
                raise HTTPException(HTTP_STATUS[TooLarge], detail)
            return message

        await self._app(scope, receive_within_limit, send)
