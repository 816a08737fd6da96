"""The worker's two ends of the broker: reports out, and steps in as Celery tasks."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from celery import Celery, Task

from vmq.messaging.envelopes import seal
from vmq.messaging.orders import REPORT
from vmq.messaging.publisher import TaskCall, publish
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK, RESYNC_TASK, host_queue, step_task
from vmq.messaging.reports import Report
from vmq.model.errors import Unreachable
from vmq_workers.runner import StepFailed, Verdict
from vmq_workers.steps import STEPS
from vmq_workers.worker import Worker


class CeleryPublisher:
    def __init__(self, app: Celery, host: str, key: str) -> None:
        self._app = app
        self._host = host
        self._key = key

    def publish(self, reports: Sequence[Report]) -> None:
        sealed = seal(self._host, self._key, reports)
        publish(self._app, TaskCall(REPORTS_TASK, REPORTS_QUEUE, (sealed,)))


def register_steps(app: Celery, host: str, worker: Worker) -> None:
    """Make the steps and the roll call the only tasks that the app will run."""

    @app.task(name=RESYNC_TASK, shared=False, lazy=False)
    def roll_call(message: str) -> None:
        worker.resync(message)

    for step in (*STEPS, REPORT):
        _register(app, host, worker, step)
    for name in [name for name in app.tasks if name.startswith("celery.")]:
        app.tasks.unregister(name)
    logging.getLogger("celery.worker.consumer.consumer").addFilter(_hide_body)


def _hide_body(record: logging.LogRecord) -> bool:
    """Celery logs in full a message that it cannot use, and ours hold user data."""
    if "The full contents of the message body" in str(record.msg):
        record.msg, record.args, record.exc_info = "dropped a message that is no step", (), None
    return True


def _register(app: Celery, host: str, worker: Worker, step: str) -> None:
    queue = host_queue(host)

    @app.task(
        name=step_task(step),
        bind=True,
        shared=False,
        lazy=False,
        max_retries=None,
        throws=(StepFailed,),
    )
    def run(task: "Task[Any, None]", message: str) -> None:
        request = task.request
        shown = vars(request).get("argsrepr", "")
        match worker.run_step(step, message):
            case Verdict.END:
                request.chain = None
            case Verdict.REQUEUE:
                options: dict[str, Any] = {"argsrepr": shown}
                raise task.retry(countdown=0, queue=queue, **options)
            case Verdict.GO_ON if request.chain:
                links: Any = request.chain
                first, *rest = (link["task"] for link in reversed(links))
                call = TaskCall(first, queue, (message,), shown, rest, request.id, request.root_id)
                # At the front, or in a burst no guest would boot until all had their disks.
                with suppress(Unreachable):  # Celery then sends it, and waits for the broker
                    publish(app, call, at_front=True)
                    request.chain = None
