"""Celery beat, which at each tick has the control worker run its periodic tasks and a pass."""

from vmq.messaging.celery_app import make_publisher
from vmq.messaging.celery_internals import run_beat
from vmq.messaging.queues import CONTROL_QUEUE, PLACE_TASK, TICK_TASK
from vmq.settings.control import ControlSettings


def run(settings: ControlSettings) -> None:
    """A doubled or skipped tick does no harm: each task does only what is due, under the lock."""
    app, tick_s = make_publisher(settings.broker_url.get_secret_value()), settings.timing.tick_s
    options = {"queue": CONTROL_QUEUE, "expires": max(10 * tick_s, 60), "ignore_result": True}
    app.conf.beat_schedule = {
        name: {"task": name, "schedule": tick_s, "options": options}
        for name in (TICK_TASK, PLACE_TASK)
    }
    run_beat(app)
