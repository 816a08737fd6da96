"""The worker's two ends of the broker: reports out, and steps in as Celery tasks."""

from collections.abc import Sequence
from functools import partial

from celery import Celery

from vmq.messaging.calls import ChainQueue, TaskCall, reports_call
from vmq.messaging.celery_internals import register_chain_task
from vmq.messaging.orders import REPORT
from vmq.messaging.publisher import publish
from vmq.messaging.queues import RESYNC_TASK, host_queue, step_task
from vmq.messaging.reports import Report
from vmq.model.errors import Unreachable
from vmq_workers.orders.runner import ChainAction, StepFailed
from vmq_workers.steps import STEPS
from vmq_workers.worker import Worker


class CeleryPublisher:
    def __init__(self, app: Celery, host: str, key: str) -> None:
        self._app = app
        self._host = host
        self._key = key

    def publish(self, reports: Sequence[Report]) -> None:
        publish(self._app, reports_call(self._host, reports, self._key))


def register_steps(app: Celery, host: str, worker: Worker) -> None:
    @app.task(name=RESYNC_TASK, shared=False, lazy=False)
    def resync(message: str) -> None:
        worker.resync(message)

    for step in (*STEPS, REPORT):
        handle = partial(_run, worker, step)
        register_chain_task(app, step_task(step), host_queue(host), handle, throws=(StepFailed,))


def _run(worker: Worker, step: str, call: TaskCall, queue: ChainQueue) -> None:
    match worker.run_step(step, *call.arguments):
        case ChainAction.REQUEUE:
            queue.retry(call)
        case ChainAction.CONTINUE if following := call.next_in_chain():
            try:
                # At the front, or in a burst no guest would boot until all had their disks.
                queue.push_front(following)
            except Unreachable:
                queue.push_back(following)
