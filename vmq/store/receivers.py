"""Takes a stream block by block, so that nothing has to wait in a thread for the next block."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from vmq.model.units import MIB

_T = TypeVar("_T")

Receiver = Generator[None, bytes, _T]
"""Gets each block with `while block := (yield)`, and returns its result after the last.

What comes before its first `yield` runs before any of the stream is read, and so may refuse it at
once. If the stream breaks off, the generator is closed, and its `with` blocks clean up.
"""


@dataclass(frozen=True)
class Finished(Generic[_T]):
    result: _T


def each_block(write: Callable[[bytes], object]) -> Receiver[None]:
    while block := (yield):
        write(block)


def gather(folder: Path, check_size: Callable[[int], None] = lambda _: None) -> Receiver[bytes]:
    """Until a large stream is whole, it waits in the folder and not in memory."""
    with SpooledTemporaryFile(MIB, dir=str(folder)) as file:
        while block := (yield):
            check_size(file.tell() + len(block))
            file.write(block)
        file.seek(0)
        return file.read()


def advance(receiver: Receiver[_T], block: bytes | None) -> Finished[_T] | None:
    """Start it with None, give it a block, or tell it of the end with an empty one."""
    try:
        next(receiver) if block is None else receiver.send(block)
    except StopIteration as end:
        return Finished(end.value)
    return None


def feed(receiver: Receiver[_T], blocks: Iterable[bytes]) -> _T:
    """Give it a whole stream in this thread."""
    with closing(receiver):
        remaining = filter(None, blocks)
        finished = advance(receiver, None)
        while finished is None:
            finished = advance(receiver, next(remaining, b""))
        return finished.result
