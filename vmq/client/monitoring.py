"""The cluster as a whole: its load, its plans and its health."""

from http import HTTPStatus

from vmq.client.connection import Routes, path
from vmq.model.hosts import HostState
from vmq.model.views.health import Finding, Readiness
from vmq.model.views.overview import Overview, Timeline


class Monitoring(Routes):
    def overview(self) -> Overview:
        return self._api.get(Overview, path("overview"))

    def timeline(
        self,
        *,
        span_s: float | None = None,
        match: str | None = None,
        state: HostState | None = None,
        offset: int | None = None,
        limit: int | None = None,
    ) -> Timeline:
        """What runs and what is planned, on one page of the hosts whose names contain `match`."""
        hosts = {"match": match, "state": state, "offset": offset, "limit": limit}
        return self._api.get(Timeline, path("timeline"), span_s=span_s, **hosts)

    def readiness(self) -> Readiness:
        """The API answers this even without its database."""
        return self._api.call(Readiness, "GET", "/readyz", accept=HTTPStatus.SERVICE_UNAVAILABLE)

    def checkup(self) -> list[Finding]:
        """For admins."""
        return self._api.get(list[Finding], path("checkup"))

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._api.request("GET", "/metrics").text
