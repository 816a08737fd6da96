"""What a process of the control plane says of itself, and how often."""

import os
import socket
import time
from typing import Self

from msgspec import Struct

from vmq import __version__

HEARTBEAT_S = 2.0
SILENT_AFTER_S = 10.0


class Process(Struct, frozen=True):
    node: str
    """Its machine's name."""
    service: str
    """Its `vmq` command."""
    pid: int
    version: str
    schema: str | None
    """The last migration that its code has. Beat has none, since it uses no database."""
    started_at: float

    @classmethod
    def this(cls, service: str, schema: str | None = None) -> Self:
        return cls(socket.gethostname(), service, os.getpid(), __version__, schema, time.time())
