"""Restores a template's memory file under another domain's XML.

libvirt takes a guest's name and UUID from the file and lets nobody change them, so a clone is given
a header of its own and then the rest of the file, through a pipe. The format is libvirt's own.
"""

import fcntl
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from vmq.model.units import MIB
from vmq_workers.virt.hypervisor import HypervisorError

_FIXED = struct.Struct("<16sIIIII56s")
"""Magic, version, length of the XML and the cookie, was running, format, offset of the cookie."""
_MAGIC, _VERSION = b"LibvirtQemudSave", 2
_SPARSE_FORMAT = 6
"""QEMU seeks in such a file, which it cannot in a pipe. The formats before it are streams."""


@dataclass(frozen=True, slots=True)
class Header:
    xml: str
    cookie: bytes
    compression: int
    stream_offset: int

    def with_xml(self, xml: str) -> bytes:
        text = xml.encode() + b"\0"
        length, cookie_offset = len(text + self.cookie), len(text) if self.cookie else 0
        fixed = _FIXED.pack(_MAGIC, _VERSION, length, 0, self.compression, cookie_offset, b"")
        return fixed + text + self.cookie


def read_header(path: Path) -> Header | None:
    """None unless it is a whole header, in a format that is known."""
    with path.open("rb") as file:
        fixed = file.read(_FIXED.size).ljust(_FIXED.size, b"\0")
        magic, version, length, _, compression, cookie_offset, _ = _FIXED.unpack(fixed)
        if (magic, version) != (_MAGIC, _VERSION) or compression >= _SPARSE_FORMAT:
            return None
        data = file.read(length)
    xml = data.partition(b"\0")[0].decode(errors="replace")
    cookie = data[cookie_offset:].partition(b"\0")[0] + b"\0" if cookie_offset else b""
    return Header(xml, cookie, compression, _FIXED.size + length)


@contextmanager
def piped(memory: Path, pipe: Path, head: bytes, offset: int) -> Iterator[None]:
    """Meanwhile, reading `pipe` gives `head` and then the file from `offset` on."""
    pipe.unlink(missing_ok=True)
    os.mkfifo(pipe, 0o600)
    owner = pipe.parent.stat()
    os.chown(pipe, owner.st_uid, owner.st_gid)
    # While it has a reader, the pipe opens for writing at once and keeps what is written.
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    try:
        with pipe.open("wb") as sink, memory.open("rb") as source:
            fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, MIB)
            arguments = (os.dup(source.fileno()), os.dup(sink.fileno()), head, offset)
        threading.Thread(target=_feed, args=arguments, name="clone", daemon=True).start()
        yield
    finally:
        os.close(reader)  # which ends the thread, if libvirt has not read to the end
        pipe.unlink()


def _feed(source: int, sink: int, head: bytes, offset: int) -> None:
    """After an error the reader finds the stream cut short."""
    with suppress(OSError), open(source, "rb"), open(sink, "wb", buffering=0) as pipe:
        pipe.write(head)
        while sent := os.sendfile(sink, source, offset, 16 * MIB):
            offset += sent


def require_header(path: Path) -> Header:
    if (header := read_header(path)) is None:
        raise HypervisorError(f"{path} is no memory file that can be cloned")
    return header
