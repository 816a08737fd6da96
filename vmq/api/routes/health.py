"""For supervisors and load balancers, which have no token, and for monitors, which do."""

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from vmq.api.calls import ByAdmin, ByUser
from vmq.control.monitoring.checkup import checkup
from vmq.control.monitoring.metrics import exposition
from vmq.control.monitoring.readiness import readiness
from vmq.model.views.health import Finding, Readiness

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def is_ready(request: Request, response: Response) -> Readiness:
    """The status is 503 unless every part works."""
    found = readiness(request.app.state.server.plane)
    response.status_code = HTTPStatus.OK if found.is_ready else HTTPStatus.SERVICE_UNAVAILABLE
    return found


@router.get("/metrics", response_class=Response)
def read_metrics(call: ByUser) -> Response:
    """In Prometheus's text format."""
    with call.read() as tx:
        return Response(exposition(tx), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/checkup")
def check_cluster(call: ByAdmin) -> list[Finding]:
    return checkup(call.server.plane)
