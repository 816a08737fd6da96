"""Celery chains that do nothing, with the settings, the length and the workers that starts have.

Celery itself publishes each step and sends each event, where vmq has quicker ways of its own.
"""

import subprocess
import sys
import time
from contextlib import ExitStack

from celery import Celery, chain
from redis import Redis

from tests.lab.redis import redis_server
from tests.lab.waiting import wait_for
from vmq.messaging.celery_app import make_celery
from vmq.messaging.celery_internals.services import run_embedded_worker
from vmq.messaging.orders import Action, chain_of
from vmq.settings.garbage_collection import tune_garbage_collector
from vmq.settings.worker import WorkerSettings

_DONE = "done"


def chains_per_s(count: int, workers: int, *, events: bool = True) -> float:
    with redis_server() as url, Redis.from_url(url) as redis, ExitStack() as stack:
        for number in range(workers):
            command = (sys.executable, "-m", __name__, url, f"queue{number}", str(events))
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        app = make_celery(url)

        def burst(chains: int) -> float:
            redis.set(_DONE, 0)
            began = time.perf_counter()
            for number in range(chains):
                _publish(app, f"queue{number % workers}")
            wait_for(lambda: int(redis.get(_DONE)) == chains, "the chains to end", 600)
            return chains / (time.perf_counter() - began)

        burst(10 * workers)
        return burst(count)


def _publish(app: Celery, queue: str) -> None:
    names = ["step"] * (len(chain_of(Action.START)) - 1) + ["last"]
    options = {"queue": queue, "immutable": True, "ignore_result": True}
    chain(*(app.signature(name, **options) for name in names), app=app).apply_async()


def _serve(url: str, queue: str, events: str) -> None:
    tune_garbage_collector()
    app, redis = make_celery(url), Redis.from_url(url)
    app.conf.worker_consumer = "celery.worker.consumer:Consumer"

    @app.task(name="step")
    def step() -> None:
        pass

    @app.task(name="last")
    def last() -> None:
        redis.incr(_DONE)

    threads = WorkerSettings.model_fields["threads"].default
    run_embedded_worker(app, queue, [queue], threads, events=events == "True")


if __name__ == "__main__":
    _serve(*sys.argv[1:])
