"""The control worker's Celery tasks. Each calls one use case."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from celery import Celery

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import admin, fencing
from vmq.control.hosts.reports import apply_reports
from vmq.control.jobs import notifications
from vmq.control.placement.passes import place
from vmq.control.runtime.group_commit import Inbox
from vmq.control.runtime.tick import tick
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.queues import PLACE_TASK, REPORTS_TASK, TICK_TASK
from vmq.messaging.rate_limit import RateLimiter
from vmq.model.errors import Unreachable, VmqError

log = once_a_minute(logging.getLogger(__name__))

Chores = Sequence[Callable[[ControlPlane], None]]

ON_EACH_BEAT: Chores = (tick, admin.readmit, notifications.send_notices, fencing.fence_overdue)

_REPORTS_EVERY_S, _PASSES_EVERY_S, _AT_ONCE = 0.25, 0.5, 10
"""The pace of a busy cluster. A promise's `margin` must leave room for both."""
_MAX_REPORTS = 250
"""In one commit, which keeps other writers waiting for about half a second."""


def register_tasks(app: Celery, plane: ControlPlane, chores: Chores = ON_EACH_BEAT) -> None:
    pace = RateLimiter(_REPORTS_EVERY_S, _AT_ONCE)
    reports = Inbox(plane, _apply_reports, _log_fault, pace, _MAX_REPORTS)
    for name, work in (
        (REPORTS_TASK, reports.put),
        (PLACE_TASK, _paced(plane)),
        (TICK_TASK, _side_by_side(chores, plane)),
    ):
        # Their events would drown the chains in Flower.
        app.task(name=name, shared=False, lazy=False, send_events=False)(_as_task(work))


def _as_task(work: Callable[..., None]) -> Callable[..., None]:
    def run(*arguments: str) -> None:
        try:
            work(*arguments)
        except VmqError as error:
            _log_fault(error)

    return run


def _log_fault(fault: Exception) -> None:
    match fault:
        case Unreachable():
            log.warning("%s; trying again", fault)
        case VmqError():
            log.warning("%s", fault)
        case _:
            log.error("a fault in vmq", exc_info=fault)


def _apply_reports(tx: Transaction, messages: Sequence[str]) -> list[None]:
    apply_reports(tx, *messages)
    return [None for _ in messages]


def _side_by_side(chores: Chores, plane: ControlPlane) -> Callable[[], None]:
    """Each chore has a thread, so that a slow one holds up no other. It misses beats meanwhile."""
    work = [_as_task(partial(chore, plane)) for chore in chores]
    threads: dict[Callable[..., None], threading.Thread] = {}
    starting = threading.Lock()

    def run() -> None:
        with starting:
            for each in work:
                if each not in threads or not threads[each].is_alive():
                    threads[each] = threading.Thread(target=each, daemon=True)
                    threads[each].start()

    return run


def _paced(plane: ControlPlane) -> Callable[[], None]:
    """Rest after a pass for as long as it took, so that a burst of wake-ups starves no writer."""
    turn, next_in_line = threading.Lock(), threading.Lock()
    pace = RateLimiter(_PASSES_EVERY_S, _AT_ONCE)

    def run() -> None:
        if not next_in_line.acquire(blocking=False):
            return  # a pass that has yet to begin will see all that this one would
        with turn:
            pace.wait()
            next_in_line.release()
            began = time.monotonic()
            place(plane)
            time.sleep(time.monotonic() - began)

    return run
