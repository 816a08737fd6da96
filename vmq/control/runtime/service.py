"""The control worker as a process, and the opening of the control plane, which the API shares."""

import os
import socket
from functools import partial

from vmq.control.core.plane import ControlPlane
from vmq.control.runtime import bootstrap
from vmq.control.runtime.broker import CeleryBroker
from vmq.control.runtime.tasks import ON_EACH_BEAT, Chores, register_tasks
from vmq.messaging import celery_internals, job_changes
from vmq.messaging.celery_app import make_celery, make_publisher
from vmq.messaging.queues import CONTROL_QUEUE, REPORTS_QUEUE
from vmq.settings.control import ControlSettings
from vmq.store.database import Database

_THREADS = 8


def open_plane(settings: ControlSettings) -> ControlPlane:
    """Connect to the database, and migrate it if need be."""
    _ = settings.planner  # so that a site's missing filter is told now, and not at a pass
    url = settings.broker_url.get_secret_value()
    app = make_publisher(url)
    plane = ControlPlane(
        settings,
        Database(settings.database_url.get_secret_value()),
        CeleryBroker(app, url, confines_hosts=settings.confine_hosts),
        announce=partial(job_changes.announce, app),
    )
    bootstrap.prepare(plane)
    return plane


def initialize(settings: ControlSettings) -> str:
    """Make the cluster if it is new, and return a new token for the user `admin`."""
    plane = open_plane(settings)
    try:
        with plane.write() as tx:
            return bootstrap.admin_token(tx)
    finally:
        plane.database.close()


def run_worker(settings: ControlSettings, chores: Chores = ON_EACH_BEAT) -> None:
    app = make_celery(settings.broker_url.get_secret_value())
    register_tasks(app, open_plane(settings), chores)
    name = f"control-{os.getpid()}@{socket.gethostname()}"
    queues = (CONTROL_QUEUE, REPORTS_QUEUE)
    celery_internals.run_worker(app, name, queues, _THREADS, settings.log.level)
