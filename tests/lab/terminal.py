"""A terminal in which a test runs a command, types, and reads the screen."""

import fcntl
import os
import pty
import select
import struct
import termios

from tests.lab.waiting import wait_for

IN_A_TERMINAL = """
trap 'echo interrupted' INT
stty size
until [ "$(stty size)" = "40 120" ]; do sleep 0.1; done; echo resized
until read -r line; do :; done; echo "got $line."; exit 4
"""
"""A script for `use_the_terminal`."""


class TerminalWindow:
    def __init__(self, rows=30, columns=100):
        self._keyboard, self._terminal = pty.openpty()
        self.streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._terminal)
        self.screen = ""
        self.resize(rows, columns)

    def close(self):
        os.close(self._keyboard)
        os.close(self._terminal)

    @property
    def is_raw(self):
        return not termios.tcgetattr(self._terminal)[3] & termios.ICANON

    def resize(self, rows, columns):
        fcntl.ioctl(self._terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def sees(self, text):
        while select.select([self._keyboard], [], [], 0)[0]:
            self.screen += os.read(self._keyboard, 65536).decode(errors="replace")
        return text in self.screen

    def await_text(self, text):
        try:
            wait_for(lambda: self.sees(text), f"{text!r} on the screen", timeout_s=120)
        except AssertionError as error:
            error.add_note(self.screen)
            raise


def use_the_terminal(window, process, meanwhile=lambda: None):
    window.await_text("30 100\r\n")
    window.resize(40, 120)
    window.await_text("resized")
    meanwhile()
    window.type("\x03")
    window.await_text("interrupted")
    window.type("naïve\r")
    window.await_text("naïve\r\ngot naïve.")
    assert process.wait() == 4
    assert not window.is_raw
