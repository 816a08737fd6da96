"""Beat, which wakes the control worker's timers and its placement task at each tick."""

import logging
from typing import Any

from celery.beat import Scheduler, Service

from vmq.messaging.celery_app import make_publisher
from vmq.messaging.log_throttle import once_a_minute
from vmq.messaging.outages import reaching_broker
from vmq.messaging.queues import CONTROL_QUEUE, PLACE_TASK, TICK_TASK
from vmq.model.errors import Unreachable
from vmq.settings.control import ControlSettings

log = once_a_minute(logging.getLogger(__name__))


def run(settings: ControlSettings) -> None:
    """Two beats do no harm: each task does only what is due, under the lock."""
    app, tick_s = make_publisher(settings.broker_url.get_secret_value()), settings.timing.tick_s
    options = {"queue": CONTROL_QUEUE, "expires": max(10 * tick_s, 60), "ignore_result": True}
    app.conf.beat_schedule = {
        name: {"task": name, "schedule": tick_s, "options": options}
        for name in (TICK_TASK, PLACE_TASK)
    }
    Service(app, scheduler_cls=_Scheduler).start()


class _Scheduler(Scheduler):
    """A beat that finds the broker away is skipped, since the next one does as well."""

    producer: Any = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            with reaching_broker():
                self.app.send_task(entry.task, **entry.options)
        except Unreachable as error:
            log.warning("%s; trying again", error)
