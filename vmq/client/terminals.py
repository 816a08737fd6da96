"""The caller's end of a terminal in a guest."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext


class Terminal:
    """One of a fixed size. A subclass stands for a real one."""

    def kind(self) -> str:
        """The guest's `TERM`."""
        return "dumb"

    def size(self) -> tuple[int, int]:
        """The rows and the columns. It is asked often, and the guest follows."""
        return 24, 80

    def in_use(self) -> AbstractContextManager[None]:
        """Entered while keys go to the guest."""
        return nullcontext()


def resize_watcher(
    terminal: Terminal, on_resize: Callable[[int, int], object]
) -> Callable[[], None]:
    """Return a function that calls `on_resize` if the size has changed since its last call."""
    known = terminal.size()

    def look() -> None:
        nonlocal known
        if (size := terminal.size()) != known:
            known = size
            on_resize(*size)

    return look
