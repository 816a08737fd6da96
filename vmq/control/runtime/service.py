"""Opens the control plane for any service, and runs the control worker's process."""

import os
import socket
from collections.abc import Sequence
from functools import partial

from vmq.control.core.plane import ControlPlane
from vmq.control.runtime import bootstrap, tasks
from vmq.control.runtime.assembly import make_plane
from vmq.control.runtime.broker import CeleryBroker
from vmq.control.runtime.control_worker import ControlWorker
from vmq.control.runtime.periodic_runner import PeriodicTask, spawn_thread
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.presence import Presence
from vmq.control.runtime.task_monitor import Service
from vmq.messaging import job_changes
from vmq.messaging.celery_app import make_celery, make_publisher
from vmq.messaging.celery_internals import services
from vmq.messaging.celery_internals.transport import consume_only_while
from vmq.messaging.queues import CONTROL_QUEUE, REPORTS_QUEUE
from vmq.settings.control import ControlSettings
from vmq.store.database import Database


def open_plane(settings: ControlSettings) -> ControlPlane:
    """Connect to the database, and migrate it if need be."""
    _ = settings.planner  # a site's missing filter is then reported now, and not at a pass
    url = settings.broker_url.get_secret_value()
    app = make_publisher(url)
    plane = make_plane(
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


def run_worker(settings: ControlSettings, extra_tasks: Sequence[PeriodicTask] = ()) -> None:
    """`extra_tasks` are the periodic tasks of the layers above `control`."""
    url = settings.broker_url.get_secret_value()
    node_name = f"control-{os.getpid()}@{socket.gethostname()}"
    plane = open_plane(settings)
    presence = Presence(plane, Service.CONTROL)
    worker = ControlWorker(
        plane,
        (*PERIODIC_TASKS, *extra_tasks),
        announce_failure=partial(tasks.send_failure_event, make_publisher(url), node_name),
        leads=presence.leads,
    )
    app = make_celery(url)
    tasks.register_tasks(app, worker, lambda: presence.standing.alive)
    # Without the database it would lose every message that it took from the other workers.
    consume_only_while(app, presence.has_database)
    queues = (CONTROL_QUEUE, REPORTS_QUEUE)
    with presence:
        spawn_thread(partial(tasks.run_exclusive_tasks, worker, settings.timing.tick_s))
        services.run_worker(app, node_name, queues, tasks.MAX_THREADS, settings.log.level)
