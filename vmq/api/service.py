"""The API as a process: uvicorn, and the API's part of the periodic tasks."""

import logging
import time
from functools import partial

from vmq.api import http
from vmq.api.app import make_app, open_server
from vmq.control.core.plane import ControlPlane
from vmq.control.runtime.periodic_runner import PeriodicRunner, spawn_thread
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.presence import Presence
from vmq.control.runtime.service import open_plane
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.messaging import job_changes
from vmq.messaging.celery_app import make_publisher
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings

log = logging.getLogger(__name__)

_TICK_S = 1.0


def run(settings: ControlSettings) -> None:
    api = settings.api
    try:
        server = open_server(open_plane(settings))
    except OSError as error:
        raise BadSettings(f"cannot use {error.filename}: {error.strerror}") from None
    web_server = http.make_server(make_app(server), settings)
    listener = http.listen(api.listen, api.port, settings.limits.stall_s)
    broker = make_publisher(settings.broker_url.get_secret_value())
    spawn_thread(partial(job_changes.listen, broker, server.waiters.notify))
    server.output_hints.start(broker, server.take_output_hint)
    log.info("listening on %s:%s", api.listen, api.port)
    with Presence(server.plane, Service.API) as presence:
        web_server.on_stopped = presence.leave
        spawn_thread(partial(_run_periodic_tasks, server.plane, presence))
        web_server.run([listener])


def _run_periodic_tasks(plane: ControlPlane, presence: Presence) -> None:
    monitor = TaskMonitor(plane, Service.API)
    runner = PeriodicRunner(plane, PERIODIC_TASKS, monitor, leads=presence.leads)
    while True:
        time.sleep(_TICK_S)
        if presence.has_database():
            runner.tick()  # the monitor has logged and recorded the failures that it returns
        else:
            runner.restart_delays()
