"""For supervisors and load balancers, which have no token, and for monitors, which do."""

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from vmq.api.calls import ByAdmin, ByUser
from vmq.control.monitoring.checkup import checkup
from vmq.control.monitoring.metrics import exposition
from vmq.control.monitoring.readiness import check_database, readiness
from vmq.model.errors import Unreachable
from vmq.model.views.health import Finding, Readiness

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def is_ready(request: Request, response: Response) -> Readiness:
    """The status is 503 unless every part works, and this API is not stopping."""
    found = readiness(request.app.state.server.plane)
    if not found.is_ready or request.app.state.is_stopping:
        response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
    return found


@router.get("/readyz/api")
def is_api_ready(request: Request) -> dict[str, str]:
    """For a balancer. The status is 503 while this API is stopping, or lacks its database."""
    if request.app.state.is_stopping:
        raise Unreachable("this API is stopping")
    check_database(request.app.state.server.plane)
    return {"status": "ok"}


@router.get("/metrics", response_class=Response)
def read_metrics(call: ByUser) -> Response:
    """In Prometheus's text format."""
    with call.read() as tx:
        return Response(exposition(tx), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/checkup")
def check_cluster(call: ByAdmin) -> list[Finding]:
    return checkup(call.server.plane)
