"""Collects the hosts' report messages, and applies them in groups."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.reports import apply_reports
from vmq.control.runtime.group_commit import commit_group
from vmq.control.runtime.task_monitor import TaskFailed, TaskMonitor
from vmq.messaging.rate_limit import RateLimiter

MAX_GROUP = 250
"""A commit of this many messages keeps other writers waiting for about half a second."""

_TASK = "apply_reports"


class ReportInbox:
    def __init__(self, plane: ControlPlane, monitor: TaskMonitor) -> None:
        self._plane = plane
        self._monitor = monitor
        self._waiting: deque[tuple[str, Future[None]]] = deque()
        self._changed = threading.Condition()

    def put(self, message: str) -> Future[None]:
        """The future ends once the message's reports are committed, or with `TaskFailed`."""
        applied: Future[None] = Future()
        with self._changed:
            self._waiting.append((message, applied))
            self._changed.notify()
        return applied

    def run(self, pace: RateLimiter) -> None:
        """Never returns."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            pace.wait()
            self.apply_next_group()

    def apply_next_group(self) -> None:
        """For one thread at a time."""
        group = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_GROUP))]
        errors = commit_group(self._plane, _apply, [message for message, _ in group])
        if not any(errors):
            self._monitor.succeeded(_TASK, intermittent=True)
        for (_, applied), error in zip(group, errors, strict=True):
            if error is None:
                applied.set_result(None)
            else:
                self._monitor.failed(_TASK, error)
                applied.set_exception(TaskFailed.of(_TASK, error))


def _apply(tx: Transaction, messages: Sequence[str]) -> list[None]:
    apply_reports(tx, *messages)
    return [None] * len(messages)
