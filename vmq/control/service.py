"""The control plane as processes: the control worker and beat, and what they share with the API."""

import logging
import os
import socket
import warnings
from typing import Any

from celery import Celery
from celery.beat import Scheduler, Service
from celery.exceptions import SecurityWarning

from vmq.control import setup
from vmq.control.broker import CeleryBroker
from vmq.control.plane import ControlPlane
from vmq.control.tasks import ON_EACH_BEAT, Chores, register_tasks
from vmq.messaging.celery_app import make_celery
from vmq.messaging.complaints import once_a_minute, reaching_broker
from vmq.messaging.queues import CONTROL_QUEUE, REPORTS_QUEUE
from vmq.model.errors import Unreachable
from vmq.settings.control import ControlSettings
from vmq.store.database import Database

log = once_a_minute(logging.getLogger(__name__))

_THREADS = 32


def open_plane(settings: ControlSettings) -> ControlPlane:
    """Connect to the database, and migrate it if need be."""
    settings.scheduler.config()  # so that a site's missing filter is told now, and not at a pass
    app = _make_publisher(settings)
    url = settings.broker_url.get_secret_value()
    broker = CeleryBroker(app, url, confines_hosts=settings.confine_hosts)
    plane = ControlPlane(settings, Database(settings.database_url.get_secret_value()), broker)
    setup.prepare(plane)
    return plane


def initialize(settings: ControlSettings) -> str:
    """Make the cluster if it is new, and return a new token for the user `admin`."""
    plane = open_plane(settings)
    try:
        with plane.write() as tx:
            return setup.admin_token(tx)
    finally:
        plane.database.close()


def run_worker(settings: ControlSettings, chores: Chores = ON_EACH_BEAT) -> None:
    app = _make_app(settings)
    register_tasks(app, open_plane(settings), chores)
    # Celery's fear of root is a fear of pickles, and we take only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.Worker(
        hostname=f"control-{os.getpid()}@{socket.gethostname()}",
        queues=[CONTROL_QUEUE, REPORTS_QUEUE],
        pool_cls="threads",
        concurrency=_THREADS,
        without_mingle=True,
        without_gossip=True,
        task_events=True,
        quiet=True,
        loglevel=settings.log.level.upper(),  # or Celery raises the whole log's level to warning
    ).start()


def run_beat(settings: ControlSettings, chores: Chores = ON_EACH_BEAT) -> None:
    """Two beats do no harm: each chore does only what is due, under the lock."""
    app, tick_s = _make_publisher(settings), settings.timing.tick_s
    options = {"queue": CONTROL_QUEUE, "expires": max(10 * tick_s, 60), "ignore_result": True}
    app.conf.beat_schedule = {
        name: {"task": name, "schedule": tick_s, "options": options} for name in chores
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


def _make_publisher(settings: ControlSettings) -> Celery:
    """Publishing must fail at once when Redis is away. Only a consumer waits for it."""
    app = _make_app(settings)
    app.conf.broker_transport_options |= {"max_retries": 0}
    app.conf.task_publish_retry_policy = {"max_retries": 1, "interval_start": 0}
    return app


def _make_app(settings: ControlSettings) -> Celery:
    return make_celery(settings.broker_url.get_secret_value())
