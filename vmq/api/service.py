"""The API as a process: uvicorn, and the upkeep of the files that only this process can reach."""

import itertools
import logging
import socket
import threading
import time

import anyio.to_thread
import uvicorn

from vmq.api.app import make_app, open_server
from vmq.api.calls import Server
from vmq.control.hosts import transfers
from vmq.control.jobs import commands
from vmq.control.runtime.service import open_plane
from vmq.messaging import job_changes
from vmq.messaging.celery_app import make_publisher
from vmq.model.errors import Unreachable
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings

log = logging.getLogger(__name__)

_THREADS = 200
"""An upload holds one for as long as it lasts."""
_SWEEP_S = 5.0
_SWEEPS_A_PRUNING = 720


def run(settings: ControlSettings) -> None:
    api = settings.api
    try:
        server = open_server(open_plane(settings))
    except OSError as error:
        raise BadSettings(f"cannot use {error.filename}: {error.strerror}") from None
    config = uvicorn.Config(
        make_app(server),
        ssl_certfile=api.cert_file,
        ssl_keyfile=api.key_file,
        log_config=None,
        access_log=False,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=1,
    )
    try:
        config.load()
    except OSError as error:
        raise BadSettings(f"cannot use api.cert_file and api.key_file: {error}") from None
    family = socket.AF_INET6 if ":" in api.listen else socket.AF_INET
    try:
        listener = socket.create_server((api.listen, api.port), family=family, backlog=2048)
    except OSError as error:
        raise BadSettings(f"cannot listen on {api.listen}:{api.port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # which connections inherit
    threading.Thread(target=_keep_house, args=[server], daemon=True).start()
    broker = make_publisher(settings.broker_url.get_secret_value())
    threading.Thread(
        target=job_changes.listen, args=[broker, server.bells.ring], daemon=True
    ).start()
    log.info("listening on %s:%s", api.listen, api.port)
    anyio.run(_serve, uvicorn.Server(config), listener)


async def _serve(server: uvicorn.Server, listener: socket.socket) -> None:
    anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
    await server.serve([listener])


def _keep_house(server: Server) -> None:
    for turn in itertools.count():
        time.sleep(_SWEEP_S)
        try:
            with server.plane.read() as tx:
                transfers.sweep_files(tx, server.files)
                if turn % _SWEEPS_A_PRUNING == 0:
                    transfers.prune_output(tx, server.output)
            if turn:  # by when the hosts have sent what they could not while the API was away
                with server.plane.write() as tx:
                    commands.fail_unanswered(tx)
                    commands.forget_old_folders(tx)
        except (Unreachable, OSError) as error:
            log.warning("could not keep house: %s", error)
