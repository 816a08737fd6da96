"""This command's standard input, and the terminal that it may be."""

import os
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from vmq.cli.output import print_note
from vmq.client.terminals import Terminal

_BLOCK_BYTES = 256 * 1024
_STDIN = 0


def read_input() -> Iterator[bytes]:
    """Unbuffered, so that a thread which is still reading does not hold up the exit."""
    while data := os.read(_STDIN, _BLOCK_BYTES):
        yield data


class LocalTerminal(Terminal):
    def kind(self) -> str:
        return os.environ.get("TERM") or super().kind()

    def size(self) -> tuple[int, int]:
        for descriptor in range(3):
            with suppress(OSError):
                if all(size := os.get_terminal_size(descriptor)):
                    return size.lines, size.columns
        return super().size()

    def in_use(self) -> AbstractContextManager[None]:
        return raw_mode()


@contextmanager
def raw_mode() -> Iterator[None]:
    """Let every key, Ctrl-C too, reach the guest."""
    if not os.isatty(_STDIN):
        yield
        return
    before = termios.tcgetattr(_STDIN)
    tty.setraw(_STDIN, termios.TCSANOW)
    try:
        yield
    finally:
        with suppress(termios.error):  # the terminal may have been closed
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, before)


def note_wait(text: str) -> None:
    """For a person alone: a script's standard error is left to the command."""
    if sys.stderr.isatty():
        print_note(text)
