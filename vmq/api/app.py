"""Puts the API together."""

import hashlib

from fastapi import FastAPI

from vmq import __version__
from vmq.api.admission import Admission
from vmq.api.bodies import BodyLimits
from vmq.api.calls import Server
from vmq.api.errors import add_error_handlers
from vmq.api.gateway import JobGateway
from vmq.api.job_waiters import JobWaiters
from vmq.api.relay import Relays
from vmq.api.routes import (
    accounts,
    batches,
    catalog,
    closing,
    dashboard,
    data,
    health,
    hosts,
    jobs,
    keys,
    limits,
    members,
    nodes,
    overview,
    reports,
    reservations,
    snapshots,
    sso,
    templates,
    transfers,
    tunnels,
    vms,
    zones,
)
from vmq.control.catalog import uploads
from vmq.control.core.plane import ControlPlane
from vmq.model.tick import tick_image
from vmq.store.files import Files
from vmq.store.output import Output
from vmq.store.receivers import feed


def open_server(plane: ControlPlane) -> Server:
    settings = plane.settings
    files = Files(settings.data_dir)
    tick = tick_image()
    if not files.image(hashlib.sha256(tick).hexdigest()).exists():  # so it can start on a full disk
        feed(uploads.store(plane, files), [tick])
    output = Output(settings.data_dir, settings.limits.output_mib)
    return Server(plane, files, output, JobGateway(plane, output), JobWaiters(plane))


def make_app(server: Server) -> FastAPI:
    # FastAPI's documentation pages load scripts from the internet, so only the schema is served.
    app = FastAPI(title="vmq", version=__version__, docs_url=None, redoc_url=None)
    app.state.server, app.state.open_tunnels = server, {}
    app.state.relays = Relays(server.plane.settings)
    app.state.is_stopping = False
    app.add_middleware(Admission, plane=server.plane)
    app.add_middleware(BodyLimits, limits=server.plane.settings.limits)
    add_error_handlers(app)
    for group in (
        snapshots,  # before `jobs`, which has a route for any verb
        jobs,
        batches,
        vms,
        hosts,
        zones,
        catalog,
        data,
        accounts,
        reports,
        overview,
        reservations,
        templates,
        nodes,
    ):
        app.include_router(group.router, prefix="/v1")
    app.include_router(limits.router, prefix="/v1")
    app.include_router(closing.router, prefix="/v1")
    app.include_router(members.router, prefix="/v1")
    app.include_router(keys.router, prefix="/v1")
    for group in (transfers, tunnels, health, sso, dashboard):
        app.include_router(group.router)
    return app
