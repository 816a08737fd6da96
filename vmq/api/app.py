"""Puts the API together."""

from contextlib import suppress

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
    uploads,
    vms,
    zones,
)
from vmq.control.core.plane import ControlPlane
from vmq.control.files import checks
from vmq.model.errors import StoreAway


def open_server(plane: ControlPlane) -> Server:
    gateway = JobGateway(plane, plane.output)
    server = Server(plane, plane.files, plane.output, gateway, JobWaiters(plane))
    with suppress(StoreAway, OSError):  # `check_store` tries again
        checks.prepare_store(plane)
    return server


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
    for group in (transfers, uploads, tunnels, health, sso, dashboard):
        app.include_router(group.router)
    return app
