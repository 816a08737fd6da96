"""Runs commands in a running guest, as root and without its network."""

import select
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import paramiko

from vmq.client import copying
from vmq.client.guest_channel import SessionLost
from vmq.client.terminals import Terminal, resize_watcher
from vmq.model.commands import STDERR, STDOUT, WORK, Command
from vmq.model.errors import Refused, TooLarge

OnOutput = Callable[[str, bytes], None]

END_OF_TYPING = b"\x04"
_BLOCK_BYTES = 256 * 1024
_MAX_SCRIPT_BYTES = 64 * 1024
_TURN_S = 0.1
_CONNECTION_ERRORS = (paramiko.SSHException, EOFError, OSError)


@dataclass(frozen=True)
class Captured:
    """How a command ended, under the names that `subprocess` uses."""

    returncode: int
    stdout: bytes
    stderr: bytes


class Process:
    """A shell script in the guest. One thread may send while another waits."""

    def __init__(self, channel: paramiko.Channel, vm: str) -> None:
        self._channel = channel
        self._vm = vm
        self._input_error: Exception | None = None

    def send(self, data: bytes) -> None:
        with suppress(*_CONNECTION_ERRORS):  # the reader finds out
            self._channel.sendall(data)

    def send_all(self, blocks: Iterable[bytes]) -> None:
        """Send from another thread, and then end the input. `wait` raises what `blocks` does."""

        def carry() -> None:
            try:
                for block in blocks:
                    if self._channel.closed:
                        return
                    self.send(block)
            except Exception as error:  # noqa: BLE001 - the waiting thread raises it
                self._input_error = error
                return
            with suppress(*_CONNECTION_ERRORS):
                self._channel.shutdown_write()

        threading.Thread(target=carry, daemon=True).start()

    def await_byte(self) -> None:
        if not self._channel.recv(1):
            raise _lost(self._vm)

    def resize(self, rows: int, columns: int) -> None:
        with suppress(*_CONNECTION_ERRORS):
            self._channel.resize_pty(columns, rows)

    def wait(self, on_output: OnOutput, each_turn: Callable[[], None] = lambda: None) -> int:
        """Pass on all output, and return the exit status."""
        channel = self._channel
        while self._input_error is None:
            each_turn()
            is_over = channel.closed or (channel.eof_received and channel.exit_status_ready())
            has_output, has_errors = channel.recv_ready(), channel.recv_stderr_ready()
            if has_output:
                on_output(STDOUT, channel.recv(_BLOCK_BYTES))
            if has_errors:
                on_output(STDERR, channel.recv_stderr(_BLOCK_BYTES))
            if not (has_output or has_errors):
                if is_over:
                    return self._status()
                self._await_news()
        raise self._input_error

    def _await_news(self) -> None:
        if self._channel.eof_received:
            self._channel.status_event.wait(_TURN_S)
        else:
            select.select([self._channel], [], [], _TURN_S)

    def _status(self) -> int:
        """sshd may send the status before the last of the output."""
        channel = self._channel
        is_connected = channel.get_transport().is_active()
        if not channel.eof_received or (channel.exit_status < 0 and not is_connected):
            raise _lost(self._vm)
        if channel.exit_status < 0:
            raise Refused(f"the command in {self._vm} was killed, together with its shell")
        return channel.exit_status


class Session:
    """One connection to a guest. It ends if the guest is suspended or migrates."""

    def __init__(self, transport: paramiko.Transport, vm: str) -> None:
        self._transport = transport
        self.vm = vm

    def run(
        self,
        argv: Sequence[str],
        on_output: OnOutput,
        *,
        stdin: Iterable[bytes] = (),
        env: Mapping[str, str] | None = None,
        terminal: Terminal | None = None,
    ) -> int:
        """Return the exit status. The command runs in `/work` if there is one, else in `/root`."""
        script = _script(Command(argv=tuple(argv), env=dict(env or {})))
        with self.start(script, terminal) as process:
            if terminal is None:
                process.send_all(stdin)
                return process.wait(on_output)
            with terminal.in_use():
                process.send_all(typed(stdin))
                return process.wait(on_output, resize_watcher(terminal, process.resize))

    def capture(self, argv: Sequence[str], *, stdin: Iterable[bytes] = ()) -> Captured:
        """Like `run`, but gather the output."""
        output = {STDOUT: bytearray(), STDERR: bytearray()}
        status = self.run(argv, lambda stream, data: output[stream].extend(data), stdin=stdin)
        return Captured(status, bytes(output[STDOUT]), bytes(output[STDERR]))

    def copy_in(self, source: Path, target: str) -> None:
        """Copy a file or a folder. A target that is a folder gets it under its own name."""
        copying.copy_in(self, source, target)

    def copy_out(self, source: str, target: Path) -> list[str]:
        """Likewise. Return what was left out, for being neither a file, a folder nor a link."""
        return copying.copy_out(self, source, target)

    @contextmanager
    def start(self, script: str, terminal: Terminal | None = None) -> Iterator[Process]:
        text = f"cd /{WORK} 2> /dev/null; {script}".encode(errors="surrogateescape")
        if len(text) > _MAX_SCRIPT_BYTES:
            raise TooLarge("a command with its variables may have 64 KiB; copy the rest as a file")
        try:
            channel = self._transport.open_session()
            if terminal:
                rows, columns = terminal.size()
                channel.get_pty(terminal.kind(), columns, rows)
            channel.exec_command(text)
        except _CONNECTION_ERRORS as error:
            if self._transport.is_active():
                raise Refused(f"the sshd of {self.vm} did not start the command: {error}") from None
            raise _lost(self.vm) from None
        try:
            yield Process(channel, self.vm)
        finally:
            with suppress(*_CONNECTION_ERRORS):
                channel.close()


def typed(keys: Iterable[bytes]) -> Iterator[bytes]:
    """A terminal's input has no end but Ctrl-D, which counts only at the start of a line."""
    last = b"\n"
    for last in keys:
        yield last
    yield END_OF_TYPING * (1 if last.endswith((b"\n", b"\r")) else 2)


def _script(command: Command) -> str:
    """The shell stays, and is silent, to turn a death by a signal into a status."""
    exports = "".join(f"export {name}={shlex.quote(v)}; " for name, v in command.env.items())
    child = f"({exports}exec {shlex.join(command.argv)}) 2>&3 3>&-"
    return (
        f"unset SSH_ORIGINAL_COMMAND; trap : INT QUIT TERM; exec 3>&2 2> /dev/null; {child}; exit"
    )


def _lost(vm: str) -> SessionLost:
    return SessionLost(
        f"the connection to {vm} ended before the command did, as it does when a guest is "
        f"suspended, migrates or goes down, or the API restarts; see `vmq show {vm}`"
    )
