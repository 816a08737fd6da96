"""The control worker's Celery tasks. Each waits for its work, and fails if the work does."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
from celery import Celery

from vmq.control.runtime import inbox
from vmq.control.runtime.control_worker import ControlWorker
from vmq.control.runtime.pace import Pace
from vmq.control.runtime.periodic_runner import spawn_thread
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.messaging.outages import reaching_broker
from vmq.messaging.processes import Process
from vmq.messaging.queues import ALIVE_TASK, PLACE_TASK, REPORTS_TASK, STOPPED_TASK, TICK_TASK

MAX_THREADS = inbox.MAX_GROUP + 8
"""A report's task holds a thread until its group commits. Threads are made only when needed."""

_REPORTS_EVERY_S, _PASSES_EVERY_S = (0.1, 0.5), (0.2, 1.0)
_VAIN_PASSES_EVERY_S = 0.5
"""The pace of a busy cluster. The setting `scheduler.margin` must leave room for these."""


def register_tasks(
    app: Celery, worker: ControlWorker, count_workers: Callable[[], int] = lambda: 1
) -> None:
    spawn_thread(partial(worker.inbox.run, Pace(*_REPORTS_EVERY_S)))

    def apply_reports(message: str) -> None:
        worker.inbox.put(message).result()

    def tick() -> None:
        worker.tick()

    def note_alive(process: str) -> None:
        worker.note_alive(msgspec.json.decode(process, type=Process))

    def note_stopped(process: str) -> None:
        worker.note_stopped(msgspec.json.decode(process, type=Process))

    # Their events would outnumber the chains' in Flower, which gets `send_failure_event` instead.
    task = partial(app.task, shared=False, lazy=False, send_events=False, throws=(TaskFailed,))
    task(name=REPORTS_TASK)(apply_reports)
    task(name=TICK_TASK)(tick)
    task(name=PLACE_TASK)(_paced(worker.place, count_workers))
    task(name=ALIVE_TASK)(note_alive)
    task(name=STOPPED_TASK)(note_stopped)


def run_exclusive_tasks(worker: ControlWorker, tick_s: float) -> None:
    """Never returns."""
    while True:
        time.sleep(tick_s)
        with suppress(TaskFailed):
            worker.tick_exclusive()


def send_failure_event(app: Celery, node_name: str, task: str) -> None:
    """Show a failed task in Flower. Ordinary users may read Flower, so the cause is left out."""
    with (
        reaching_broker(),
        app.events.default_dispatcher(node_name, buffer_while_offline=False) as events,
    ):
        events.send(
            "task-failed",
            uuid=str(uuid.uuid4()),
            name=f"vmq.{task}",
            exception="see `vmq doctor`, and the log of `vmq control`",
        )


def _paced(place: Callable[[], bool], count_workers: Callable[[], int]) -> Callable[[], None]:
    """Rest after a pass, so that all workers' passes hold the lock for at most half of the time.

    On a full cluster each submission asks for a pass, which starts nothing and holds up the next.
    """
    running, next_in_line = threading.Lock(), threading.Lock()
    pace = Pace(*_PASSES_EVERY_S)

    def run() -> None:
        if not next_in_line.acquire(blocking=False):
            return  # the pass that is next in line will see all that this one would
        with running:
            pace.wait()
            next_in_line.release()
            began = time.monotonic()
            was_in_vain = place()
            length_s = time.monotonic() - began
            pace.note_run(length_s, _VAIN_PASSES_EVERY_S if was_in_vain else 0)
            time.sleep((2 * count_workers() - 1) * length_s)

    return run
