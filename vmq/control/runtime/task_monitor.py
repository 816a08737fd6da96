"""Makes a background task's failure visible: in the log, and to `vmq doctor` and the metrics."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TypeVar

from sqlalchemy import delete, select

from vmq.control.core.plane import ControlPlane
from vmq.messaging.log_throttle import once_a_minute
from vmq.model.errors import Unreachable, VmqError
from vmq.model.units import MINUTE_S
from vmq.store.database import DatabaseAway
from vmq.store.tables import TaskFailure

log = once_a_minute(logging.getLogger(__name__))

_T = TypeVar("_T")

_ANNOUNCE_EVERY_S = MINUTE_S
_REFRESH_EVERY_S = 10.0
"""How often the table is read, and how often a failing task's row is written."""
_QUIET_S = 2 * MINUTE_S
"""Longer than the time between two tries of a start, an order or a heartbeat."""
_QUIET_ELSEWHERE_S = 3 * _REFRESH_EVERY_S
"""By then, a process in which the task still fails has written its row again."""
_MAX_ERROR_LENGTH = 500


class Service(StrEnum):
    """A process that runs background tasks, by the name of its `vmq` command."""

    CONTROL = "control"
    API = "api"


class TaskFailed(Exception):
    """A failure that has been logged and recorded already. Its `__cause__` is the error."""

    @classmethod
    def of(cls, task: str, error: Exception) -> "TaskFailed":
        failure = cls(f"task {task} failed: {_describe(error)}")
        failure.__cause__ = error
        return failure


class TaskMonitor:
    """Keeps a row in `task_failures` for each failing task. A success usually costs no query.

    A task that goes on failing is logged, and passed to `announce`, once a minute.
    """

    def __init__(
        self,
        plane: ControlPlane,
        service: Service,
        announce: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._plane = plane
        self.service = service
        self._announce = announce
        self._announced_at: dict[tuple[str, type[Exception]], float] = {}
        self._recorded_at: dict[str, float] = {}
        """Each row's `last_failed_at`. Other processes write rows too, so it is read again."""
        self._read_at = -math.inf
        self._failed_here: set[str] = set()

    def run(self, task: str, work: Callable[[], _T], *, intermittent: bool = False) -> _T:
        """Raise `TaskFailed` if the work fails."""
        try:
            result = work()
        except Exception as error:
            self.failed(task, error)
            raise TaskFailed.of(task, error) from error
        self.succeeded(task, intermittent=intermittent)
        return result

    def failed(self, task: str, error: Exception) -> None:
        now, kind = self._plane.clock(), (task, type(error))
        self._failed_here.add(task)
        if abs(now - self._announced_at.get(kind, -math.inf)) >= _ANNOUNCE_EVERY_S:
            self._announced_at[kind] = now
            _log_failure(task, error)
            with _best_effort():
                self._announce(task)
        is_recorded = abs(now - self._recorded_at.get(task, -math.inf)) < _REFRESH_EVERY_S
        if not is_recorded and not isinstance(error, DatabaseAway):
            with _best_effort():
                self._record(task, error)

    def succeeded(self, task: str, *, intermittent: bool = False) -> None:
        """Clear the task's failure.

        An `intermittent` task can keep failing for one job or host between its successes for the
        others, and any task can on one node while it works on another. Such a failure is cleared
        only once it has not recurred for a while.
        """
        is_own = task in self._failed_here
        quiet_s = _QUIET_S if intermittent else 0.0 if is_own else _QUIET_ELSEWHERE_S
        now = self._plane.clock()
        with _best_effort():
            if abs(now - self._read_at) >= _REFRESH_EVERY_S:
                self._read_at = now
                self._read_table()
            recorded_at = self._recorded_at.get(task)
            if recorded_at is not None and abs(now - recorded_at) >= quiet_s:
                self._clear(task)
            self._failed_here.discard(task)

    def _read_table(self) -> None:
        with self._plane.read() as tx:
            rows = tx.session.execute(select(TaskFailure.task, TaskFailure.last_failed_at))
            self._recorded_at = dict(rows.all())

    def _record(self, task: str, error: Exception) -> None:
        with self._plane.write() as tx:
            row = tx.session.get(TaskFailure, task) or TaskFailure(
                task=task, first_failed_at=tx.now
            )
            row.service, row.error, row.last_failed_at = self.service, _describe(error), tx.now
            tx.session.add(row)
        self._recorded_at[task] = tx.now

    def _clear(self, task: str) -> None:
        with self._plane.write() as tx:
            tx.session.execute(delete(TaskFailure).filter_by(task=task))
        self._recorded_at.pop(task, None)
        log.info("task %s works again", task)


def _log_failure(task: str, error: Exception) -> None:
    if isinstance(error, VmqError | OSError):
        log.warning("task %s failed: %s", task, _describe(error))
    else:
        log.error("task %s failed: %s", task, _describe(error), exc_info=error)


def _describe(error: Exception) -> str:
    """The message of an unexpected error may quote a job's secrets, so only its type is given."""
    if isinstance(error, ExceptionGroup):
        return _describe(error.exceptions[0])
    if isinstance(error, VmqError | OSError):
        return str(error)[:_MAX_ERROR_LENGTH]
    return f"a fault in vmq ({type(error).__name__})"


@contextmanager
def _best_effort() -> Iterator[None]:
    """Monitoring must not stop the work. An outage is logged by the tasks that it fails."""
    try:
        yield
    except Unreachable:
        pass
    except Exception:
        log.exception("could not record the result of a task")
