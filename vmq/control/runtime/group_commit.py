"""Group commit: requests that arrive together share a transaction, and so its fixed cost."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Unreachable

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
    """The caller that gets the lock commits every waiting request.

    For up to `linger_s` after a commit, the next commit waits until as many requests have come as
    were in progress then. So a caller that is alone never waits.
    """

    def __init__(
        self, plane: ControlPlane, handler: Handler[_Request, _Answer], linger_s: float
    ) -> None:
        self._plane = plane
        self._handler = handler
        self._linger_s = linger_s
        self._lock = threading.Lock()
        self._waiting: list[tuple[_Request, Future[_Answer]]] = []
        self._expected, self._linger_until = 1, 0.0
        self._group_is_full = threading.Event()

    def ask(self, request: _Request) -> _Answer:
        """Return once the answer is committed."""
        answer = self.put(request)
        with self._lock:
            if not answer.done():
                self._linger()
                group_size = self.commit_waiting()
                self._expected = group_size + len(self._waiting)
                self._linger_until = time.monotonic() + self._linger_s
        return answer.result()

    def put(self, request: _Request) -> Future[_Answer]:
        """Add a request to the next group."""
        answer: Future[_Answer] = Future()
        self._waiting.append((request, answer))
        if len(self._waiting) >= self._expected:
            self._group_is_full.set()
        return answer

    def commit_waiting(self) -> int:
        """Answer every waiting request, and return their number. For one thread at a time."""
        group = [self._waiting.pop(0) for _ in range(len(self._waiting))]
        results = commit_group(self._plane, self._handler, [request for request, _ in group])
        for (_, answer), result in zip(group, results, strict=True):
            if isinstance(result, Exception):
                answer.set_exception(result)
            else:
                answer.set_result(result)
        return len(group)

    def _linger(self) -> None:
        self._group_is_full.clear()
        if len(self._waiting) < self._expected:
            self._group_is_full.wait(self._linger_until - time.monotonic())
