"""The tasks of a chain, whose next step vmq sends itself."""

import logging
from collections.abc import Callable
from typing import Any

from celery import Celery
from celery.exceptions import TaskPredicate

from vmq.messaging.calls import ChainQueue, TaskCall
from vmq.messaging.celery_internals.queues import chain_of, encode, pooled_redis
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.outages import reaching_broker

_log = once_a_minute(logging.getLogger(__name__))


class ChainFailed(Exception):
    """What Flower shows in place of a task's own error, which may name a job or its files."""


def register_chain_task(
    app: Celery,
    name: str,
    queue: str,
    handle: Callable[[TaskCall, ChainQueue], None],
    throws: tuple[type[Exception], ...] = (),
) -> None:
    """Register a task of one argument, whose chain goes on only as `handle` directs.

    `throws` are the errors that `handle` has logged by the time it raises them.
    """

    @app.task(
        name=name, bind=True, shared=False, lazy=False, max_retries=None, throws=(ChainFailed,)
    )
    def run(task: Any, argument: str) -> None:
        request = task.request
        links, request.chain = request.chain or (), None
        then = [link["task"] for link in reversed(links)]
        call = TaskCall(name, queue, (argument,), vars(request).get("argsrepr", ""), then)
        try:
            handle(call, _CeleryChainQueue(app, task))
        except TaskPredicate:
            raise  # how Celery ends a task that is to be retried
        except Exception as error:  # noqa: BLE001 - it is logged, and replaced
            if not isinstance(error, throws):
                _log.exception("%s failed for %s", name, call.shown)
            raise ChainFailed("see `vmq events` for the job, or the worker's log") from None


class _CeleryChainQueue:
    def __init__(self, app: Celery, task: Any) -> None:
        self._app = app
        self._task = task

    def push_front(self, call: TaskCall) -> None:
        request = self._task.request
        with reaching_broker(), pooled_redis(self._app) as redis:
            redis.rpush(call.queue, encode(call, request.id, request.root_id))

    def push_back(self, call: TaskCall) -> None:
        """Celery sends what `request.chain` holds when the task returns."""
        self._task.request.chain = chain_of(call, (call.task, *call.then))

    def retry(self, call: TaskCall) -> None:
        self._task.request.chain = chain_of(call, call.then)
        raise self._task.retry(countdown=0, queue=call.queue, argsrepr=call.shown)
