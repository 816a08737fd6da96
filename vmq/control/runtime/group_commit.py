"""Has requests that come together share a transaction, which costs more than any of them."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.messaging.rate_limit import RateLimiter
from vmq.model.errors import Unreachable

_Request = TypeVar("_Request")
_Answer = TypeVar("_Answer")

Serve = Callable[[Transaction, Sequence[_Request]], Sequence[_Answer]]
"""Gives one answer for each request."""


def serve_together(
    plane: ControlPlane, serve: Serve[_Request, _Answer], requests: Sequence[_Request]
) -> Sequence[_Answer | Exception]:
    """If that fails they are served one by one, so that only the request at fault does."""
    tx = None
    try:
        with plane.write() as tx:
            return serve(tx, requests)
    except Exception as fault:  # noqa: BLE001 - it is the answer
        may_be_stored = isinstance(fault, Unreachable) or (tx is not None and tx.is_committed)
        if len(requests) == 1 or may_be_stored:
            return [fault] * len(requests)
    return [serve_together(plane, serve, [request])[0] for request in requests]


class GroupCommitter(Generic[_Request, _Answer]):
    """For callers who wait. The one who finds the door free takes along all who are at it.

    For `linger_s` after a commit, the next waits for as many requests as were about then. So a
    caller who is alone never waits.
    """

    def __init__(
        self, plane: ControlPlane, serve: Serve[_Request, _Answer], linger_s: float
    ) -> None:
        self._plane = plane
        self._serve = serve
        self._linger_s = linger_s
        self._door = threading.Lock()
        self._waiting: list[tuple[_Request, Future[_Answer | Exception]]] = []
        self._expected, self._expected_until = 1, 0.0
        self._all_here = threading.Event()

    def ask(self, request: _Request) -> _Answer:
        """Return once the answer is committed."""
        future: Future[_Answer | Exception] = Future()
        self._waiting.append((request, future))
        if len(self._waiting) >= self._expected:
            self._all_here.set()
        with self._door:
            if not future.done():
                self._serve_the_waiting()
        if isinstance(answer := future.result(), Exception):
            raise answer
        return answer

    def _serve_the_waiting(self) -> None:
        self._all_here.clear()
        if len(self._waiting) < self._expected:
            self._all_here.wait(self._expected_until - time.monotonic())
        batch = [self._waiting.pop(0) for _ in range(len(self._waiting))]
        answers = serve_together(self._plane, self._serve, [request for request, _ in batch])
        for (_, future), answer in zip(batch, answers, strict=True):
            future.set_result(answer)
        self._expected = len(batch) + len(self._waiting)
        self._expected_until = time.monotonic() + self._linger_s


class Inbox(Generic[_Request]):
    """For callers who need no answer, and wait only while `most` requests do."""

    def __init__(
        self,
        plane: ControlPlane,
        serve: Serve[_Request, None],
        on_fault: Callable[[Exception], None],
        pace: RateLimiter,
        most: int,
    ) -> None:
        self._waiting: queue.Queue[_Request] = queue.Queue(most)

        def work() -> None:
            while True:
                batch = [self._waiting.get()]
                pace.wait()
                batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
                for fault in filter(None, serve_together(plane, serve, batch)):
                    on_fault(fault)

        threading.Thread(target=work, name="inbox", daemon=True).start()

    def put(self, request: _Request) -> None:
        self._waiting.put(request)
