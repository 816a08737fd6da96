"""The worker's use of the broker: it publishes reports, and takes steps as Celery tasks."""

from collections.abc import Sequence

from celery import Celery

from vmq.messaging.calls import reports_call
from vmq.messaging.celery_internals.chains import register_chain_task
from vmq.messaging.orders import REPORT
from vmq.messaging.publisher import publish
from vmq.messaging.queues import DISCARD_TASK, RESYNC_TASK, host_queue, step_task
from vmq.messaging.reports import Report
from vmq_workers.orders.runner import StepFailed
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

    @app.task(name=DISCARD_TASK, shared=False, lazy=False)
    def discard_templates(message: str) -> None:
        worker.discard_templates(message)

    for step in (*STEPS, REPORT):
        register_chain_task(
            app, step_task(step), host_queue(host), worker.handle_step, throws=(StepFailed,)
        )
