"""Holds each caller to their limits, so that nobody can take the API from the others.

Users, hosts, balancers' probes and callers without a valid token each have threads of their own.
This only decides whom a request counts against. Its route checks the token anew.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from fastapi import Request, WebSocket, status
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vmq.api.calls import accept, bearer_of
from vmq.api.errors import respond
from vmq.api.http import open_file_limit
from vmq.api.turns import Count, Slots, Turn
from vmq.control.core import access
from vmq.control.core.plane import ControlPlane
from vmq.model.errors import Busy, Unauthenticated, Unreachable
from vmq.store.fair_lock import requester

_MIN_UPLOAD_BYTES = 64 * 1024
_USERS_READING = 24
"""Fewer than PostgreSQL's pool has connections. A writer has none until it has the lock."""
_USERS_WRITING = 64
_REMEMBER_S = 60.0
"""So long may a revoked token go on counting against its owner."""
_MAX_REMEMBERED = 100_000


@dataclass(frozen=True)
class _Kind:
    """What callers of one kind share. While writes queue for the lock, reads go on."""

    reads: Slots
    writes: Slots
    connections: Count | None = None
    uploads: Count | None = None
    requester: str | None = None
    """The name under which all of them queue for a fair lock, if not each under their own."""


@dataclass(frozen=True)
class _Caller:
    name: str
    kind: _Kind
    checked_at: float = 0.0


class Admission:
    """Middleware."""

    def __init__(self, app: ASGIApp, plane: ControlPlane) -> None:
        self._app, self._plane = app, plane
        limits, files = plane.settings.limits, open_file_limit()
        # An upload or a tunnel takes two files. `http` allows a quarter for idle connections.
        of_users, of_others = files // 4, min(files // 16, 4000)
        self._users = _Kind(
            Slots(limits.threads_per_user, _USERS_READING),
            Slots(limits.threads_per_user, _USERS_WRITING),
            Count(
                "open requests",
                limits.connections_per_user,
                of_users,
                "limits.connections_per_user",
            ),
            Count("uploads", limits.uploads_per_user, of_users, "limits.uploads_per_user"),
        )
        self._hosts = _Kind(Slots(8, 16), Slots(8, 48), requester="hosts")
        self._probes = _Kind(slots := Slots(2, 4), slots, _tokenless(of_others), _few_uploads())
        self._anonymous = _Kind(
            Slots(4, 8), Slots(4, 8), _tokenless(of_others), _few_uploads(), "anonymous"
        )
        self._unchecked = _Kind(
            slots := Slots(2, 4), slots, Count("requests with new tokens", files // 8, files // 8)
        )
        self._conversions = Slots(1, limits.conversions)
        self._by_token: dict[str, _Caller] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/healthz":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        with ExitStack() as admitted:
            try:
                caller = await self._identify(connection)
                turn = admitted.enter_context(self._admit(caller, connection))
            except Busy as refusal:
                return await _refuse(refusal, scope, receive, send)
            connection.state.turn = turn
            connection.state.is_known_user = caller.kind is self._users
            admitted.callback(requester.reset, requester.set(caller.kind.requester or caller.name))
            if scope["type"] == "websocket":
                return await self._app(scope, receive, send)
            await turn.take()
            if scope["method"] != "GET" and _body_bytes(connection):  # no GET waits for a body
                receive = _receiving_out_of_turn(receive, turn)
            return await self._app(scope, receive, _sending_out_of_turn(send, turn))

    async def _identify(self, connection: HTTPConnection) -> _Caller:
        path = connection.scope["path"]
        if path in ("/readyz", "/readyz/api"):
            return _Caller(path, self._probes)
        address = f"the address {connection.client.host if connection.client else None}"
        if secret := bearer_of(connection):
            key = access.digest(secret)
            if not self._is_fresh(key):
                await self._check(secret, key, _Caller(address, self._unchecked), connection)
            if known := self._by_token.get(key):
                return known
        return _Caller(address, self._anonymous)

    async def _check(
        self, secret: str, key: str, stranger: _Caller, connection: HTTPConnection
    ) -> None:
        """Find the token's owner. If the database is away, the route will say so."""
        with self._admit(self._by_token.get(key, stranger), connection) as turn:
            await turn.take()
            if self._is_fresh(key):
                return
            try:
                with suppress(Unreachable):
                    self._by_token[key] = await run_in_threadpool(self._owner_of, secret)
            except Unauthenticated:
                self._by_token.pop(key, None)
        if len(self._by_token) > _MAX_REMEMBERED:
            del self._by_token[next(iter(self._by_token))]

    def _is_fresh(self, key: str) -> bool:
        known = self._by_token.get(key)
        return known is not None and time.monotonic() - known.checked_at < _REMEMBER_S

    def _owner_of(self, secret: str) -> _Caller:
        with self._plane.read() as tx:
            with suppress(Unauthenticated):
                user = access.authenticate(tx, secret).name
                return _Caller(f"user {user}", self._users, time.monotonic())
            host = access.authenticate_host(tx, secret)
            return _Caller(f"host {host}", self._hosts, time.monotonic())

    @contextmanager
    def _admit(self, caller: _Caller, connection: HTTPConnection) -> Iterator[Turn]:
        kind, conversion_s = caller.kind, self._plane.settings.limits.conversion_s
        threads = kind.reads if connection.scope.get("method") == "GET" else kind.writes
        is_upload = _body_bytes(connection) >= _MIN_UPLOAD_BYTES
        with ExitStack() as counted:
            for count in filter(None, (kind.connections, kind.uploads if is_upload else None)):
                counted.enter_context(count.one_more(caller.name))
            turn = Turn(caller.name, threads, self._conversions, conversion_s)
            counted.callback(turn.give_up)
            yield turn


def _tokenless(total: int) -> Count:
    return Count("open requests without a valid token", total, total)


def _few_uploads() -> Count:
    return Count("uploads without a valid token", 16, 32)


def _body_bytes(connection: HTTPConnection) -> float:
    if "Transfer-Encoding" in connection.headers:
        return float("inf")
    return int(connection.headers.get("Content-Length", 0))


def _receiving_out_of_turn(receive: Receive, turn: Turn) -> Receive:
    is_whole = False

    async def receive_out_of_turn() -> Message:
        nonlocal is_whole
        if is_whole:
            return await receive()
        turn.give_up()
        message = await receive()
        is_whole = not message.get("more_body")
        await turn.take()
        return message

    return receive_out_of_turn


def _sending_out_of_turn(send: Send, turn: Turn) -> Send:
    async def send_out_of_turn(message: Message) -> None:
        turn.give_up()
        await send(message)
        if message.get("more_body"):
            await turn.take()

    return send_out_of_turn


async def _refuse(refusal: Busy, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        return await (await respond(Request(scope), refusal))(scope, receive, send)
    await accept(socket := WebSocket(scope, receive, send))
    await socket.send_text(str(refusal))
    return await socket.close(status.WS_1013_TRY_AGAIN_LATER)
