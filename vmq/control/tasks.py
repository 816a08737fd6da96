"""The control worker's Celery tasks. Each calls one use case."""

import logging
import threading
import time
from collections.abc import Callable, Mapping

from celery import Celery

from vmq.control import notices
from vmq.control.batching import ReportBatcher
from vmq.control.hosts import admin, fencing
from vmq.control.placement.passes import place
from vmq.control.plane import ControlPlane
from vmq.control.tick import tick
from vmq.messaging.complaints import once_a_minute
from vmq.messaging.queues import PLACE_TASK, REPORTS_TASK, TICK_TASK
from vmq.model.errors import Unreachable, VmqError

log = once_a_minute(logging.getLogger(__name__))

Chores = Mapping[str, Callable[[ControlPlane], None]]

ON_EACH_BEAT: Chores = {
    TICK_TASK: tick,
    "vmq.place_when_due": place,
    "vmq.readmit_hosts": admin.readmit,
    "vmq.send_notices": notices.send_notices,
    "vmq.fence_hosts": fencing.fence_overdue,
}


def register_tasks(app: Celery, plane: ControlPlane, chores: Chores = ON_EACH_BEAT) -> None:
    """Make these the only tasks that the app will run."""
    _register(app, REPORTS_TASK, ReportBatcher(plane).apply)
    _register(app, PLACE_TASK, _paced(plane), send_events=True)
    for name, chore in chores.items():
        _register(app, name, _one_at_a_time(chore, plane))
    for name in [name for name in app.tasks if name.startswith("celery.")]:
        app.tasks.unregister(name)


def _register(
    app: Celery, name: str, work: Callable[..., None], *, send_events: bool = False
) -> None:
    """Routine tasks send no events, or they would drown the chains in Flower."""

    @app.task(name=name, shared=False, lazy=False, send_events=send_events)
    def run(*arguments: str) -> None:
        try:
            work(*arguments)
        except Unreachable as error:
            log.warning("%s; trying again", error)
        except VmqError as error:
            log.warning("%s: %s", name, error)


def _one_at_a_time(
    chore: Callable[[ControlPlane], None], plane: ControlPlane
) -> Callable[[], None]:
    """Skip a beat while the last one's work goes on, so that a slow chore takes one thread."""
    busy = threading.Lock()

    def run() -> None:
        if busy.acquire(blocking=False):
            try:
                chore(plane)
            finally:
                busy.release()

    return run


def _paced(plane: ControlPlane) -> Callable[[], None]:
    """Rest after a pass for as long as it took, so that a burst of wake-ups starves no writer."""
    turn = threading.Lock()

    def run() -> None:
        with turn:
            began = time.monotonic()
            place(plane)
            time.sleep(time.monotonic() - began)

    return run
