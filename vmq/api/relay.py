"""The far end of a tunnel whose client and host have reached different APIs.

An API sends only as much as the other has given it credit for, which the other does as it passes
bytes on. So a slow reader holds up the writer, and neither an API nor Redis holds more than the
window. The host's API has no credit until the client's says that it listens.
"""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from vmq.api.turns import Count
from vmq.control.jobs.tunnels import RelayedTunnel
from vmq.messaging.tunnel_channels import TunnelBroker, TunnelChannels, TunnelKey
from vmq.model.errors import Unreachable
from vmq.model.units import MIB
from vmq.settings.control import ControlSettings

log = logging.getLogger(__name__)

WINDOW_BYTES = MIB
_MAX_FRAME_BYTES = WINDOW_BYTES // 4
_FRAME_OVERHEAD_BYTES = 256
"""What each frame counts for besides its data, so that small ones are limited too."""
_DATA, _CREDIT, _END = b"d", b"c", b"e"
"""A frame's first byte. A later version may add kinds, which are ignored."""

_POLL_S = 1.0
_PING_EVERY_S = 2.0
_SILENCE_S = 15.0
_OPENING_S = 30.0


class Relays:
    """Each end takes two threads and two connections to Redis, so an API has only so many."""

    def __init__(self, settings: ControlSettings) -> None:
        self._broker = TunnelBroker(settings.broker_url.get_secret_value())
        limit = settings.limits.relayed_tunnels
        self.count = Count("tunnels between two APIs", limit // 2, limit, "limits.relayed_tunnels")

    @asynccontextmanager
    async def open(
        self, tunnel: RelayedTunnel, *, is_hosts_end: bool
    ) -> AsyncIterator["RelayedEnd"]:
        """The host's end must be open before the client's."""
        with self.count.one_more(f"user {tunnel.owner}"):
            end, is_open = RelayedEnd(is_hosts_end=is_hosts_end), Future[None]()
            is_open.set_running_or_notify_cancel()  # so that the thread can always set it
            arguments = (self._broker, tunnel.key, is_open)
            threading.Thread(target=end.run, args=arguments, name="relay", daemon=True).start()
            try:
                await asyncio.wrap_future(is_open)
                yield end
            finally:
                end.close()


class RelayedEnd:
    """Like a socket, for one event loop. A thread reads from Redis, and another writes to it."""

    def __init__(self, *, is_hosts_end: bool) -> None:
        self._is_hosts_end = is_hosts_end
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Queue[bytes]()
        self._credit_bytes = 0 if is_hosts_end else WINDOW_BYTES
        self._owed_bytes = 0
        self._may_send = asyncio.Event()
        self._is_over = False
        # These are shared with the threads.
        self._writer = ThreadPoolExecutor(1, "relay")
        self._channels: TunnelChannels | None = None
        self._is_closed = self._is_unheard = False

    async def send(self, data: bytes) -> None:
        """Once the other end has gone, `receive` says so."""
        for start in range(0, len(data), _MAX_FRAME_BYTES):
            while self._credit_bytes <= 0 and not self._is_over:
                self._may_send.clear()
                await self._may_send.wait()
            if self._is_over:
                return
            piece = data[start : start + _MAX_FRAME_BYTES]
            self._credit_bytes -= len(piece) + _FRAME_OVERHEAD_BYTES
            self._post(_DATA + piece)

    async def receive(self) -> bytes:
        """Return b"" at the end. Nothing is lost if this is cancelled."""
        if self._is_over and self._arrived.empty():
            return b""
        data = await self._arrived.get()
        self._owed_bytes += len(data) + _FRAME_OVERHEAD_BYTES
        if self._owed_bytes >= WINDOW_BYTES // 4:
            self._post(_credit(self._owed_bytes))
            self._owed_bytes = 0
        return data

    def close(self) -> None:
        self._post(_END)
        self._is_closed = True
        self._take(_END)

    def _take(self, frame: bytes) -> None:
        kind, content = frame[:1], frame[1:]
        if kind == _DATA:
            self._arrived.put_nowait(content)
        elif kind == _CREDIT:
            self._credit_bytes += int.from_bytes(content)
        elif kind == _END:
            self._is_over = True
            self._arrived.put_nowait(b"")
        self._may_send.set()

    def _post(self, frame: bytes) -> None:
        with suppress(RuntimeError):  # the reading thread has ended, and shut the writer down
            self._writer.submit(self._write, frame)

    # The threads

    def run(self, broker: TunnelBroker, key: TunnelKey, is_open: Future[None]) -> None:
        try:
            with broker.subscribed(key, is_hosts_end=self._is_hosts_end) as channels:
                self._channels = channels
                # If nobody hears the first credit, the guest has closed its port already.
                is_heard = self._is_hosts_end or channels.publish(_credit(WINDOW_BYTES))
                is_open.set_result(None)
                with self._writer:
                    if is_heard:
                        self._read(channels)
        except Exception as error:
            is_bug = not isinstance(error, Unreachable)
            log.warning("a tunnel between two APIs has failed: %s", error, exc_info=is_bug)
            if not is_open.done():
                is_open.set_exception(error)
        finally:
            self._in_loop(self._take, _END)

    def _read(self, channels: TunnelChannels) -> None:
        is_connected, pinged_at = not self._is_hosts_end, time.monotonic()
        deadline = pinged_at + (_SILENCE_S if is_connected else _OPENING_S)
        while not self._is_closed:
            was_unheard = self._is_unheard  # all that the other sent before it went comes first
            frame, now = channels.receive(_POLL_S), time.monotonic()
            if frame == _END:
                return
            if frame is not None:
                is_connected, deadline = True, now + _SILENCE_S
                self._in_loop(self._take, frame)
            elif was_unheard or now > deadline:
                raise Unreachable("the other API has gone")
            if is_connected and now - pinged_at >= _PING_EVERY_S:
                pinged_at = now
                self._post(_credit(0))

    def _write(self, frame: bytes) -> None:
        if self._channels and not self._is_unheard:
            try:
                self._is_unheard = not self._channels.publish(frame)
            except Unreachable:
                self._is_unheard = True

    def _in_loop(self, call: Callable[[bytes], None], frame: bytes) -> None:
        with suppress(RuntimeError):  # the API has stopped
            self._loop.call_soon_threadsafe(call, frame)


def _credit(size_bytes: int) -> bytes:
    return _CREDIT + size_bytes.to_bytes(4)
