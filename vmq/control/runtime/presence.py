"""Keeps a process's row in the table of nodes, and knows from it whether the process leads."""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from vmq.control.core.plane import ControlPlane
from vmq.control.monitoring import nodes
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.processes import HEARTBEAT_S, Process
from vmq.model.errors import Unreachable
from vmq.store.database import DatabaseFull
from vmq.store.migrations import CodeTooOld, latest_revision

log = once_a_minute(logging.getLogger(__name__))

_OVERDUE_S = 3 * HEARTBEAT_S
_LEAVING_S = 2.0
"""How long a process that is stopped waits for the database, to delete its row."""


def _stop_this_process() -> None:
    os.kill(os.getpid(), signal.SIGTERM)


class Presence:
    """A `with` block for as long as the process serves."""

    def __init__(
        self,
        plane: ControlPlane,
        service: str,
        *,
        may_lead: bool = True,
        stop: Callable[[], None] = _stop_this_process,
    ) -> None:
        self._plane = plane
        self._stop = stop
        self._process = Process.this(service, latest_revision())
        self._may_lead = may_lead
        self.standing = nodes.Standing()
        """The last that is known. So on a full disk, the tasks that make room still run."""
        self._answered_at = -math.inf
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._run, name="presence", daemon=True)

    def __enter__(self) -> Self:
        self.renew()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()

    def leads(self) -> bool:
        return self.standing.leads

    def has_database(self) -> bool:
        """False if the last heartbeat failed, or the present one hangs."""
        return time.monotonic() - self._answered_at < _OVERDUE_S

    def renew(self) -> None:
        try:
            with suppress(DatabaseFull):
                with self._plane.write() as tx:
                    standing = nodes.note_alive(tx, self._process, may_lead=self._may_lead)
                self.standing = standing
        except CodeTooOld as error:  # the schema changed while this process was not heard
            log.error("%s; stopping", error)
            self._answered_at = -math.inf
            self._leaving.set()
            self._stop()
        except Unreachable as error:
            log.warning("%s; trying again", error)
            self._answered_at = -math.inf
        except Exception:
            log.exception("could not record that this process is alive")
            self._answered_at = time.monotonic()  # a fault here must not stop its other work
        else:
            self._answered_at = time.monotonic()

    def leave(self) -> None:
        """Let another process lead at once."""
        self._leaving.set()
        self._thread.join(_LEAVING_S)

    def _run(self) -> None:
        while not self._leaving.wait(HEARTBEAT_S if self.has_database() else HEARTBEAT_S / 4):
            self.renew()
        self.standing = nodes.Standing(leads=False)
        with suppress(Unreachable), self._plane.write() as tx:
            nodes.note_stopped(tx, self._process)
