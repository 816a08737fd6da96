"""Has requests that come together share a transaction, which costs more than any of them."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from vmq.control.plane import ControlPlane
from vmq.control.transaction import Transaction
from vmq.model.errors import Unreachable

_Request = TypeVar("_Request")
_Answer = TypeVar("_Answer")


class Batcher(Generic[_Request, _Answer]):
    """Whichever thread finds the door free takes along all the requests that are waiting at it.

    `serve` gives one answer for each request. If it raises, they are served again one by one, so
    that only the request at fault fails. For `linger_s` after a commit, the next waits for as many
    requests as were about then, so a caller who is alone never waits.
    """

    def __init__(
        self,
        plane: ControlPlane,
        serve: Callable[[Transaction, Sequence[_Request]], Sequence[_Answer]],
        linger_s: float,
    ) -> None:
        self._plane = plane
        self._serve = serve
        self._linger_s = linger_s
        self._expected, self._expected_until = 1, 0.0
        self._all_here = threading.Event()
        self._door = threading.Lock()
        self._waiting: list[tuple[_Request, Future[_Answer]]] = []

    def ask(self, request: _Request) -> _Answer:
        """Return once the answer is committed."""
        answer: Future[_Answer] = Future()
        self._waiting.append((request, answer))
        if len(self._waiting) >= self._expected:
            self._all_here.set()
        with self._door:
            if not answer.done():
                batch = self._gather()
                self._commit(batch)
                self._expected = len(batch) + len(self._waiting)
                self._expected_until = time.monotonic() + self._linger_s
        return answer.result()

    def _gather(self) -> list[tuple[_Request, Future[_Answer]]]:
        self._all_here.clear()
        if len(self._waiting) < self._expected:
            self._all_here.wait(self._expected_until - time.monotonic())
        return [self._waiting.pop(0) for _ in range(len(self._waiting))]

    def _commit(self, batch: list[tuple[_Request, Future[_Answer]]]) -> None:
        tx = None
        try:
            with self._plane.write() as tx:
                answers = self._serve(tx, [request for request, _ in batch])
        except Exception as fault:  # noqa: BLE001 - raised in the thread whose request it is
            may_be_stored = isinstance(fault, Unreachable) or (tx is not None and tx.is_committed)
            for entry in batch:
                if len(batch) == 1 or may_be_stored:
                    entry[1].set_exception(fault)
                else:
                    self._commit([entry])
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
