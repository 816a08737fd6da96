"""Applies many hosts' reports in one commit, since a disk syncs only some 200 times a second."""

import threading
from concurrent.futures import Future

from vmq.control.hosts.reports import apply_reports
from vmq.control.plane import ControlPlane
from vmq.model.errors import Unreachable


class ReportBatcher:
    """Whichever thread finds the door free takes along all the messages that are waiting at it."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._door = threading.Lock()
        self._waiting: list[tuple[str, Future[None]]] = []

    def apply(self, message: str) -> None:
        done: Future[None] = Future()
        self._waiting.append((message, done))
        with self._door:
            if not done.done():
                self._commit([self._waiting.pop(0) for _ in range(len(self._waiting))])
        done.result()

    def _commit(self, batch: list[tuple[str, Future[None]]]) -> None:
        try:
            with self._plane.write() as tx:
                apply_reports(tx, *(message for message, _ in batch))
        except Exception as fault:  # noqa: BLE001 - raised in the thread whose message it is
            for entry in batch:
                if len(batch) == 1 or isinstance(fault, Unreachable):
                    entry[1].set_exception(fault)
                else:
                    self._commit([entry])
        else:
            for _, done in batch:
                done.set_result(None)
