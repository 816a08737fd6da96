"""The control worker's Celery tasks. Each calls one use case."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from celery import Celery
from celery.worker import strategy

from vmq.control import notices
from vmq.control.batching import ReportBatcher
from vmq.control.hosts import admin, fencing
from vmq.control.placement.passes import place
from vmq.control.plane import ControlPlane
from vmq.control.tick import tick
from vmq.messaging.queues import PLACE_TASK, REPORTS_TASK, TICK_TASK
from vmq.model.errors import VmqError

log = logging.getLogger(__name__)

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

    @app.task(name=name, shared=False, lazy=False, send_events=send_events, Strategy=_plain_only)
    def run(*arguments: str) -> None:
        try:
            work(*arguments)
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


class _PlainOnly:
    """Hosts write to the reports queue, and Celery would publish any callback that they name."""

    def __call__(self, task: Any, app: Celery, consumer: Any, **options: Any) -> Any:
        accept = strategy.default(task, app, consumer, **options)

        def screen(message: Any, body: Any, ack: Any, *rest: Any, **more: Any) -> Any:
            match message.decode():
                case [[] | [str()], {} as named, {} as canvas] if not (
                    body or named or any(canvas.values()) or message.headers.get("eta")
                ):
                    return accept(message, body, ack, *rest, **more)
            log.warning("dropped a message for %s that is more than a plain call", task.name)
            return ack(log, consumer.connection_errors)

        return screen


_plain_only = _PlainOnly()
