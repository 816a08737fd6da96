"""A Celery worker or beat, set up as vmq's are, whose tasks only record that they ran.

python -m tests.integration.messaging.probe embedded|worker|beat URL [URL_FOR_RECORDS]
"""

import logging
import sys
from contextlib import suppress

from celery.exceptions import OperationalError
from redis import Redis, RedisError

from vmq.messaging.celery_app import make_celery, make_publisher
from vmq.messaging.celery_internals.chains import register_chain_task
from vmq.messaging.celery_internals.services import run_beat, run_embedded_worker, run_worker
from vmq.messaging.celery_internals.transport import consume_only_while
from vmq.messaging.queues import REPORTS_QUEUE, REPORTS_TASK
from vmq.settings.loading import Logging
from vmq.settings.logs import start_logging

QUEUE = "probe"
RAN = "ran"
"""A list in Redis, with `TASK ARGUMENT` for each run."""
UNABLE = "unable"
"""While this key exists the worker takes no messages, and counts there how often it has asked."""
STEPS = ("first", "second", "third")
"""The argument of these tasks says how they carry their chain on."""


def _make_app(url, records):
    app, redis = make_celery(url), Redis.from_url(records or url)

    def may_consume():
        with suppress(RedisError):
            return not (redis.exists(UNABLE) and redis.incr(UNABLE))
        return True

    consume_only_while(app, may_consume)

    def run_step(call, queue):
        (how,), following = call.arguments, call.next_in_chain()
        redis.rpush(RAN, f"{call.task} {how}")
        if how == "fail":
            raise ValueError(f"{how}ed for a private job")
        if how == "retry" and redis.set("retried", 1, nx=True):
            queue.retry(call)
        elif following and how != "end":
            (queue.push_back if how == "back" else queue.push_front)(following)

    for name in STEPS:
        register_chain_task(app, name, QUEUE, run_step)

    @app.task(name=REPORTS_TASK, shared=False)
    def record(text):
        logging.getLogger("probe").info("recording")
        redis.rpush(RAN, f"{REPORTS_TASK} {text}")

    @app.task(name="lose_broker", shared=False)
    def lose_broker():
        raise OperationalError("lost in a task")

    return app


def _main(kind, url, records=None):
    start_logging(Logging())
    queues = (QUEUE, REPORTS_QUEUE)
    match kind:
        case "embedded":
            app = _make_app(url, records)
            run_embedded_worker(app, "probe@test", queues, threads=1)
        case "worker":
            run_worker(_make_app(url, records), "probe@test", queues, 1, "info")
        case "beat":
            app = make_publisher(url)
            entry = {"task": "tick", "schedule": 0.1, "options": {"queue": QUEUE}}
            app.conf.beat_schedule = {"tick": entry}
            run_beat(app)


if __name__ == "__main__":
    _main(*sys.argv[1:])
