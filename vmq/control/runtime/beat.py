"""Celery beat, which at each tick has a control worker run its periodic tasks and a pass."""

import signal
import sys
from contextlib import suppress

import msgspec
from celery import Celery

from vmq.messaging.calls import TaskCall
from vmq.messaging.celery_app import make_publisher
from vmq.messaging.celery_internals.services import run_beat
from vmq.messaging.processes import HEARTBEAT_S, Process
from vmq.messaging.publisher import publish, redis_of
from vmq.messaging.queues import ALIVE_TASK, CONTROL_QUEUE, PLACE_TASK, STOPPED_TASK, TICK_TASK
from vmq.model.errors import Unreachable
from vmq.settings.control import ControlSettings

_TURN = 0.9
"""Of a tick. The key must have expired by the time that the same beat ticks again."""


def run(settings: ControlSettings) -> None:
    """A doubled or skipped tick does no harm: each task does only what is due, under the lock."""
    app, tick_s = make_publisher(settings.broker_url.get_secret_value()), settings.timing.tick_s
    process = msgspec.json.encode(Process.this("beat")).decode()
    options = {"queue": CONTROL_QUEUE, "expires": max(10 * tick_s, 60), "ignore_result": True}
    app.conf.beat_schedule = {
        TICK_TASK: {"task": TICK_TASK, "schedule": tick_s, "options": options},
        PLACE_TASK: {"task": PLACE_TASK, "schedule": tick_s, "options": options},
        ALIVE_TASK: {
            "task": ALIVE_TASK,
            "schedule": HEARTBEAT_S,
            "args": [process],
            "options": options,
        },
    }
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        run_beat(app, lambda task: task == ALIVE_TASK or takes_turn(app, task, process, tick_s))
    finally:
        with suppress(Unreachable):
            publish(app, TaskCall(STOPPED_TASK, CONTROL_QUEUE, (process,)))


def takes_turn(app: Celery, task: str, beat: str, tick_s: float) -> bool:
    """Of several beats, the first to ask in each tick sends the task. Only Redis's clock counts."""
    key, turn_ms = f"vmq.beat.{task}", max(int(1000 * _TURN * tick_s), 1)
    with redis_of(app) as redis:
        return bool(redis.set(key, beat, nx=True, px=turn_ms)) or redis.get(key) == beat.encode()
