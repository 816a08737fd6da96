"""What every route is given: the server's parts, and a caller whose token has been checked."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from anyio import CapacityLimiter
from fastapi import Depends, Path, Query, Request, WebSocket
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from vmq.api.gateway import JobGateway
from vmq.api.job_waiters import JobWaiters
from vmq.control.core import access
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.files import staging
from vmq.control.jobs.handles import JobHandle, VmHandle
from vmq.messaging.output_hints import Hint, OutputHints
from vmq.model.errors import Unauthenticated
from vmq.model.roles import Permission
from vmq.store.files import Files
from vmq.store.output import Output
from vmq.store.receivers import Receiver

_T = TypeVar("_T")

MAX_ID = 2**63 - 1
Id = Annotated[int, Path(ge=0, le=MAX_ID)]
After = Annotated[int | None, Query(ge=0, le=MAX_ID)]
_PROTOCOL, _BEARER_PROTOCOL = "vmq", "bearer."


@dataclass(frozen=True)
class Server:
    plane: ControlPlane
    files: Files
    output: Output
    gateway: JobGateway
    waiters: JobWaiters
    output_hints: OutputHints = field(default_factory=OutputHints)
    sign_in_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(16))

    def take_output_hint(self, hint: Hint) -> None:
        self.output.expect_more(hint.streams)
        self.waiters.notify(set(hint.jobs))


@dataclass(frozen=True)
class Call:
    server: Server
    caller: access.Caller

    def read(self) -> AbstractContextManager[Transaction]:
        return self.server.plane.read()

    def write(self) -> AbstractContextManager[Transaction]:
        return self.server.plane.write(self.caller.name)

    def staged(self, staged: staging.Staged | None, receiver: Receiver[_T]) -> Receiver[_T]:
        sender = staging.user(self.caller.name)
        return staging.instead_of_body(self.server.plane, sender, staged, receiver)

    def job(
        self, ref: str, *, write: bool = False, to: Permission = Permission.CONTROL
    ) -> AbstractContextManager[JobHandle]:
        return self.server.gateway.job(self.caller, ref, write=write, to=to)

    def vm(
        self, ref: str, *, write: bool = False, to: Permission = Permission.CONTROL
    ) -> AbstractContextManager[VmHandle]:
        return self.server.gateway.vm(self.caller, ref, write=write, to=to)


@dataclass(frozen=True)
class HostCall:
    server: Server
    host: str


class _Bearer(HTTPBearer):
    async def __call__(self, request: Request) -> str:  # type: ignore[override]
        credentials = await super().__call__(request)
        if credentials is None:
            raise Unauthenticated("the request has no token; send `Authorization: Bearer TOKEN`")
        return credentials.credentials


_secret = _Bearer(scheme_name="HTTPBearer", auto_error=False)


def _user_call(request: Request, secret: Annotated[str, Depends(_secret)]) -> Call:
    server: Server = request.app.state.server
    with server.plane.read() as tx:
        return Call(server, access.authenticate(tx, secret))


async def _users_secret(request: Request, secret: Annotated[str, Depends(_secret)]) -> str:
    if not request.state.is_known_user:
        await run_in_threadpool(_user_call, request, secret)
    return secret


async def _admin_call(call: Annotated[Call, Depends(_user_call)]) -> Call:
    call.caller.must_be_admin("do that")
    return call


def _host_call(request: Request, secret: Annotated[str, Depends(_secret)]) -> HostCall:
    server: Server = request.app.state.server
    with server.plane.read() as tx:
        return HostCall(server, access.authenticate_host(tx, secret))


Secret = Annotated[str, Depends(_secret)]
UsersSecret = Annotated[str, Depends(_users_secret)]
"""A token that was a user's a moment ago. The route's own transaction must authenticate it."""
ByUser = Annotated[Call, Depends(_user_call)]
ByAdmin = Annotated[Call, Depends(_admin_call)]
ByHost = Annotated[HostCall, Depends(_host_call)]


def bearer_of(connection: HTTPConnection) -> str:
    """A browser's WebSocket has no headers, so it offers the protocols `vmq` and `bearer.TOKEN`."""
    for offered in connection.scope.get("subprotocols", ()):
        if offered.startswith(_BEARER_PROTOCOL):
            return str(offered.removeprefix(_BEARER_PROTOCOL))
    return get_authorization_scheme_param(connection.headers.get("Authorization"))[1]


async def accept(socket: WebSocket) -> None:
    await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope.get("subprotocols", ()) else None)
