"""Group commit: requests that arrive together share a transaction, and so its fixed cost."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.runtime.periodic_runner import spawn_thread
from vmq.model.errors import Unreachable

_MAX_GROUP = 100
"""Requests in one transaction, so that other writers get their turn."""

_Request = TypeVar("_Request")
_Answer = TypeVar("_Answer")

Handler = Callable[[Transaction, Sequence[_Request]], Sequence[_Answer]]
"""Returns one answer for each request."""


def commit_group(
    plane: ControlPlane, handler: Handler[_Request, _Answer], requests: Sequence[_Request]
) -> Sequence[_Answer | Exception]:
    """If the group fails, each request is tried alone, so that only the one at fault fails."""
    tx = None
    try:
        with plane.write() as tx:
            return handler(tx, requests)
    except Exception as error:  # noqa: BLE001 - it is the answer
        may_be_stored = isinstance(error, Unreachable) or (tx is not None and tx.is_committed)
        if len(requests) == 1 or may_be_stored:
            return [error] * len(requests)
    return [commit_group(plane, handler, [request])[0] for request in requests]


class GroupCommitter(Generic[_Request, _Answer]):
    """A thread commits all requests that wait, and lasts for as long as more keep coming.

    For up to `linger_s` after a commit, the next commit waits until as many requests have come as
    were in progress then. So a caller that is alone never waits.
    """

    def __init__(
        self, plane: ControlPlane, handler: Handler[_Request, _Answer], linger_s: float
    ) -> None:
        self._plane = plane
        self._handler = handler
        self._linger_s = linger_s
        self._waiting: list[tuple[_Request, Future[_Answer]]] = []
        self._changed = threading.Condition()
        self._expected = 0
        """How many requests the thread waits for, or 0 if there is no thread."""

    def ask(self, request: _Request) -> Future[_Answer]:
        """The future ends once the answer is committed. This does not block."""
        with self._changed:
            answer = self.put(request)
            if not self._expected:
                spawn_thread(self._run)
                self._expected = 1
            elif len(self._waiting) >= self._expected:
                self._changed.notify()
        return answer

    def put(self, request: _Request) -> Future[_Answer]:
        """Add a request to the next group. It cannot be cancelled."""
        answer: Future[_Answer] = Future()
        answer.set_running_or_notify_cancel()
        self._waiting.append((request, answer))
        return answer

    def commit_waiting(self) -> int:
        """Answer a group of requests, and return how many were in progress at the commit."""
        with self._changed:
            group, self._waiting = self._waiting[:_MAX_GROUP], self._waiting[_MAX_GROUP:]
        results = commit_group(self._plane, self._handler, [request for request, _ in group])
        in_progress = len(group) + len(self._waiting)
        for (_, answer), result in zip(group, results, strict=True):
            if isinstance(result, Exception):
                answer.set_exception(result)
            else:
                answer.set_result(result)
        return min(in_progress, _MAX_GROUP)

    def _run(self) -> None:
        while self._await_group(self.commit_waiting()):
            pass

    def _await_group(self, size: int) -> bool:
        """Return whether there is any request."""
        with self._changed:
            self._expected = size
            self._changed.wait_for(lambda: len(self._waiting) >= size, self._linger_s)
            if not self._waiting:
                self._expected = 0
            return bool(self._waiting)
