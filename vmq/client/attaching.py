"""Gives a job's command its input or its terminal, in one session after another.

The guest's side is `take_input.sh` and `give_terminal.sh` in `vmq_workers.guest`.
"""

import queue
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from vmq.client.connecting import Connector, NotRunning
from vmq.client.guest_channel import SessionLost
from vmq.client.sessions import Process, Session, typed
from vmq.client.terminals import Terminal, resize_watcher
from vmq.model.commands import STDOUT
from vmq.model.units import MIB

_STATE = "/run/vmq"
_ONCE_READY = f"until [ -e {_STATE}/ready ]; do sleep 0.1; done; exec sh {_STATE}"
_MAX_PIECE_BYTES = MIB
"""The guest holds up to three in memory."""
_READ_AHEAD_BLOCKS = 16


def send_input(connector: Connector, blocks: Iterable[bytes]) -> None:
    """Return once the guest has all of it, or is down."""
    pieces = enumerate(_pieces(blocks))
    unconfirmed = None
    with suppress(NotRunning):
        while True:
            with (
                suppress(SessionLost),
                connector.session() as session,
                session.start(f"{_ONCE_READY}/receive") as receiver,
            ):
                while unconfirmed := unconfirmed or next(pieces, None):
                    number, piece = unconfirmed
                    receiver.send(b"%d %d\n%b" % (number, len(piece), piece))
                    receiver.await_byte()
                    unconfirmed = None
                return


def attach(
    connector: Connector,
    terminal: Terminal,
    keys: Iterable[bytes],
    on_screen: Callable[[bytes], None],
) -> None:
    """Return once the command has closed its terminal, or the guest is down."""
    keyboard = _Keyboard(keys)
    with suppress(NotRunning):
        while True:
            with suppress(SessionLost), connector.session() as session:
                _show(session, terminal, keyboard, on_screen)
                break


class _Keyboard:
    """Reads keys only once a session has been attached, and keeps them while none is."""

    def __init__(self, keys: Iterable[bytes]) -> None:
        self._attached = threading.Condition()
        self._process: Process | None = None
        threading.Thread(target=self._carry, args=[keys], daemon=True).start()

    def plug_into(self, process: Process | None) -> None:
        with self._attached:
            self._process = process
            self._attached.notify()

    def _carry(self, keys: Iterable[bytes]) -> None:
        self._await_process()
        for data in typed(keys):
            self._await_process().send(data)

    def _await_process(self) -> Process:
        with self._attached:
            while self._process is None:
                self._attached.wait()
            return self._process


def _show(
    session: Session, terminal: Terminal, keyboard: _Keyboard, on_screen: Callable[[bytes], None]
) -> None:
    def run(*argv: object) -> None:
        with suppress(SessionLost):
            session.capture([str(word) for word in argv])

    follow_size = resize_watcher(terminal, lambda *size: run("sh", f"{_STATE}/resize", *size))
    arguments = shlex.join((terminal.kind(), *map(str, terminal.size())))
    with session.start(f"{_ONCE_READY}/attach {arguments}") as process, terminal.in_use():
        keyboard.plug_into(process)
        try:
            process.wait(
                lambda stream, data: on_screen(data) if stream == STDOUT else None,
                follow_size,
            )
        finally:
            keyboard.plug_into(None)
    run("touch", f"{_STATE}/seen")  # the guest waits for this before it powers off


def _pieces(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Each is what has gathered while the last was sent. An empty one ends them."""
    ahead: queue.Queue[bytes | Exception | None] = queue.Queue(_READ_AHEAD_BLOCKS)

    def read() -> None:
        try:
            for block in filter(None, blocks):
                ahead.put(block)
            ahead.put(None)
        except Exception as error:  # noqa: BLE001 - the sending thread raises it
            ahead.put(error)

    threading.Thread(target=read, daemon=True).start()
    gathered = b""
    while (item := ahead.get()) is not None:
        if isinstance(item, Exception):
            raise item
        gathered += item
        while len(gathered) >= _MAX_PIECE_BYTES or (gathered and ahead.empty()):
            yield gathered[:_MAX_PIECE_BYTES]
            gathered = gathered[_MAX_PIECE_BYTES:]
    if gathered:
        yield gathered
    yield b""
