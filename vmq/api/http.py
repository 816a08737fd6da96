"""The HTTP server, how it stops, and how it gets rid of connections that have stalled."""

import asyncio
import resource
import socket
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, ClassVar

import anyio.to_thread
import h11
import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings

_THREADS = 256
"""More than `admission` gives to all callers together."""
_IDLE_S = 30
_MAX_IDLE = 20_000
_LINGER_S = 2.0
"""Many clients read no answer until they have sent all, or the connection is closed."""


def make_server(app: FastAPI, settings: ControlSettings, **options: Any) -> "WebServer":
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_file_limit(),) * 2)

    class Connection(_Connection):
        stall_s = settings.limits.stall_s
        max_idle = min(open_file_limit() // 4, _MAX_IDLE)
        idle: ClassVar = OrderedDict()

    config = uvicorn.Config(
        app,
        http=Connection,
        loop="asyncio",
        ssl_certfile=settings.api.cert_file,
        ssl_keyfile=settings.api.key_file,
        log_config=None,
        access_log=False,
        timeout_keep_alive=_IDLE_S,
        timeout_graceful_shutdown=max(round(settings.api.drain_s), 1),
        **options,
    )
    try:
        config.load()
    except OSError as error:
        raise BadSettings(f"cannot use api.cert_file and api.key_file: {error}") from None
    return WebServer(config, app, settings.api.drain_s)


class WebServer(uvicorn.Server):
    """Told to stop, it goes on serving for `drain_s`, in which a balancer sees that it is."""

    def __init__(self, config: uvicorn.Config, app: FastAPI, drain_s: float) -> None:
        super().__init__(config)
        self._state, self._drain_s = app.state, drain_s
        self.on_stopped: Callable[[], None] = lambda: None
        """uvicorn then ends the process with the signal that stopped it."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._state.is_stopping = self._state.server.waiters.is_closed = False
        anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._state.is_stopping = True
        await asyncio.sleep(self._drain_s)
        self._state.server.waiters.close()
        await super().shutdown(sockets)
        self.on_stopped()


def listen(address: str, port: int, stall_s: float) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        raise BadSettings(f"cannot listen on {address}:{port}: {error.strerror}") from None
    # Connections inherit both. With the second, the kernel drops a client that takes no more data.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    stall_ms = min(round(stall_s * 1000), 2**31 - 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, stall_ms)
    return listener


def open_file_limit() -> int:
    """Once the server is made. It raises the soft limit, which in a shell is 1,024."""
    return resource.getrlimit(resource.RLIMIT_NOFILE)[1]


class _Connection(H11Protocol):
    """uvicorn waits for ever for a request's headers, and for the body of one that it refused."""

    stall_s: float
    max_idle: int
    idle: ClassVar[OrderedDict["_Connection", None]]
    """Oldest first. Some have begun a request since."""
    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._note_idle()
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self.idle.pop(self, None)
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._note_idle()
        if self.conn.their_state is h11.SEND_BODY:
            self._timer = self.loop.call_later(_LINGER_S, self._stop_lingering)
        else:
            self._await_request()
        super().on_response_complete()

    def _note_idle(self) -> None:
        """Anyone can open connections, so the oldest idle one makes room for the newest."""
        self.idle[self] = None
        self.idle.move_to_end(self)
        if len(self.idle) > self.max_idle:
            next(iter(self.idle))._close_if_unused()

    def _await_request(self) -> None:
        self._timer = self.loop.call_later(self.stall_s, self._close_if_unused)

    def _stop_lingering(self) -> None:
        if self.conn.their_state is h11.SEND_BODY:
            self._close_if_unused()
        else:
            self._await_request()

    def _close_if_unused(self) -> None:
        self.idle.pop(self, None)
        is_websocket = self not in self.connections
        if not is_websocket and (self.cycle is None or self.cycle.response_complete):
            self.transport.close()
