"""Events, statistics, usage and shares."""

from datetime import datetime

from vmq.client.connection import Routes, path
from vmq.model.views.accounts import ShareRow, UsageRow
from vmq.model.views.jobs import EventView, VmStats


class Reports(Routes):
    def events(
        self, job: int | str | None = None, *, after: int | None = None, limit: int | None = None
    ) -> list[EventView]:
        """Oldest first: the latest `limit` events or, given the id `after`, the next `limit`."""
        return self._api.get(list[EventView], path("events"), job=job, after=after, limit=limit)

    def stats(self, job: int | str | None = None) -> list[VmStats]:
        return self._api.get(list[VmStats], path("stats"), job=job)

    def usage(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        project: str | None = None,
    ) -> list[UsageRow]:
        return self._api.get(
            list[UsageRow], path("usage"), since=since, until=until, project=project
        )

    def shares(self) -> list[ShareRow]:
        return self._api.get(list[ShareRow], path("shares"))

    def workload(self, *, since: datetime | None = None, until: datetime | None = None) -> str:
        """The ended jobs that were submitted in a period, as CSV for `vmq simulate`. For admins."""
        query = {"since": since, "until": until}
        return self._api.request("GET", path("workload"), query=query).text
