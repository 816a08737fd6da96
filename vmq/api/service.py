"""The API as a process: uvicorn, and the API's part of the periodic tasks."""

import logging
import socket
import threading
import time

import anyio.to_thread
import uvicorn

from vmq.api import http
from vmq.api.app import make_app, open_server
from vmq.control.core.plane import ControlPlane
from vmq.control.runtime.periodic_runner import PeriodicRunner
from vmq.control.runtime.periodic_tasks import PERIODIC_TASKS
from vmq.control.runtime.service import open_plane
from vmq.control.runtime.task_monitor import Service, TaskMonitor
from vmq.messaging import job_changes
from vmq.messaging.celery_app import make_publisher
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings

log = logging.getLogger(__name__)

_THREADS = 200
_TICK_S = 1.0


def run(settings: ControlSettings) -> None:
    api = settings.api
    http.raise_open_file_limit()
    try:
        server = open_server(open_plane(settings))
    except OSError as error:
        raise BadSettings(f"cannot use {error.filename}: {error.strerror}") from None
    web_server = http.make_server(make_app(server), settings)
    listener = http.listen(api.listen, api.port, settings.limits.stall_s)
    threading.Thread(target=_run_periodic_tasks, args=[server.plane], daemon=True).start()
    broker = make_publisher(settings.broker_url.get_secret_value())
    threading.Thread(
        target=job_changes.listen, args=[broker, server.waiters.notify], daemon=True
    ).start()
    log.info("listening on %s:%s", api.listen, api.port)
    anyio.run(_serve, web_server, listener)


async def _serve(server: uvicorn.Server, listener: socket.socket) -> None:
    anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
    await server.serve([listener])


def _run_periodic_tasks(plane: ControlPlane) -> None:
    runner = PeriodicRunner(plane, PERIODIC_TASKS, TaskMonitor(plane, Service.API))
    while True:
        time.sleep(_TICK_S)
        runner.tick()  # the monitor has logged and recorded the failures that it returns
