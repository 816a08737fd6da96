"""The bridge as a process. Sockets share one event loop, so a slow client takes no thread."""

import asyncio
import logging
import signal
import sys
from contextlib import closing, suppress
from functools import partial

from vmq.control.runtime.presence import Presence
from vmq.control.runtime.service import open_plane
from vmq.model.units import format_span
from vmq.settings.control import ControlSettings, Wiki
from vmq.settings.loading import BadSettings
from vmq.wiki.bridge import Bridge
from vmq.wiki.errors import Code, WikiError
from vmq.wiki.framing import HEADER_BYTES, body_length

log = logging.getLogger(__name__)

_BLOCK_BYTES = 1 << 16


def run(settings: ControlSettings) -> None:
    bridge = Bridge(plane := open_plane(settings))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Presence(plane, "wiki", may_lead=False):
        asyncio.run(_serve(bridge, settings.wiki))


async def _serve(bridge: Bridge, wiki: Wiki) -> None:
    handle = partial(_handle_connection, bridge, wiki.timeout_s)
    try:
        server = await asyncio.start_server(handle, wiki.listen, wiki.port, backlog=1024)
    except OSError as error:
        raise BadSettings(f"cannot listen on {wiki.listen}:{wiki.port}: {error.strerror}") from None
    log.info("listening for Maui on %s:%s", wiki.listen, wiki.port)
    await server.serve_forever()


async def _handle_connection(
    bridge: Bridge, timeout_s: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """One connection carries one request. A client that leaves or stalls is dropped."""
    with closing(writer), suppress(OSError):
        try:
            reply = await asyncio.to_thread(bridge.answer, await _read_body(reader, timeout_s))
        except WikiError as error:
            reply = bridge.refuse(error)
        try:
            async with asyncio.timeout(timeout_s):
                writer.write(reply)
                writer.write_eof()
                await writer.drain()
                # Closing with input unread would reset the connection, and could lose the reply.
                while await reader.read(_BLOCK_BYTES):
                    pass
        except TimeoutError:
            writer.transport.abort()


async def _read_body(reader: asyncio.StreamReader, timeout_s: float) -> bytes:
    try:
        async with asyncio.timeout(timeout_s):
            return await reader.readexactly(body_length(await reader.readexactly(HEADER_BYTES)))
    except asyncio.IncompleteReadError:
        raise WikiError(Code.CUT_OFF, "the request was cut off") from None
    except TimeoutError:
        raise WikiError(
            Code.CUT_OFF, f"no whole request came in {format_span(timeout_s)}"
        ) from None
