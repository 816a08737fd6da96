"""Collects the hosts' report messages, and applies them in groups."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.reports import apply_reports
from vmq.control.operations import dispatch
from vmq.control.runtime.group_commit import commit_group
from vmq.control.runtime.pace import Pace
from vmq.control.runtime.task_monitor import TaskFailed, TaskMonitor
from vmq.store.database import DatabaseAway

MAX_GROUP = 250
"""A commit of this many messages keeps other writers waiting for about half a second."""

_TASK = "apply_reports"


class ReportInbox:
    def __init__(self, plane: ControlPlane, monitor: TaskMonitor) -> None:
        self._plane = plane
        self._monitor = monitor
        self._waiting: deque[tuple[str, Future[None]]] = deque()
        self._changed = threading.Condition()
        self._has_lost_reports = False

    def put(self, message: str) -> Future[None]:
        """The future ends once the message's reports are committed, or with `TaskFailed`."""
        applied: Future[None] = Future()
        with self._changed:
            self._waiting.append((message, applied))
            self._changed.notify()
        return applied

    def run(self, pace: Pace) -> None:
        """Never returns."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            pace.wait()
            began, is_behind = time.monotonic(), len(self._waiting) >= MAX_GROUP
            self.apply_next_group()
            pace.note_run(0 if is_behind else time.monotonic() - began)

    def apply_next_group(self) -> None:
        """For one thread at a time."""
        group = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_GROUP))]
        errors = commit_group(self._plane, self._apply, [message for message, _ in group])
        self._has_lost_reports = any(isinstance(error, DatabaseAway) for error in errors)
        if not any(errors):
            self._monitor.succeeded(_TASK, intermittent=True)
        for (_, applied), error in zip(group, errors, strict=True):
            if error is None:
                applied.set_result(None)
            else:
                self._monitor.failed(_TASK, error)
                applied.set_exception(TaskFailed.of(_TASK, error))

    def _apply(self, tx: Transaction, messages: Sequence[str]) -> list[None]:
        if self._has_lost_reports:
            dispatch.resend_all(tx)  # an old order might otherwise wait a minute for its turn
        apply_reports(tx, *messages)
        return [None] * len(messages)
