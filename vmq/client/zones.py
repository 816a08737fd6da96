"""Managing zones, and the two requests that a parent makes of a cluster that is its zone."""

import builtins
from collections.abc import Sequence

from vmq.client.connection import Routes, path
from vmq.model.jobs import JobSpec
from vmq.model.views.zones import Offer, Summary, ZoneChange, ZoneView


class Zones(Routes):
    def list(self) -> builtins.list[ZoneView]:
        return self._api.get(list[ZoneView], path("zones"))

    def add(self, name: str, zone: ZoneChange) -> ZoneView:
        return self._api.post(ZoneView, path("zones", name), zone)

    def change(self, name: str, change: ZoneChange) -> ZoneView:
        return self._api.call(ZoneView, "PATCH", path("zones", name), body=change)

    def remove(self, name: str, *, force: bool = False) -> None:
        """With `force`, the jobs that the zone still has fail here, and are left alone there."""
        self._api.request("DELETE", path("zones", name), query={"force": force})

    def summary(self, *, via: Sequence[str] = ()) -> Summary:
        """Summarise this cluster's own hosts. `via` is the ids of the clusters that ask."""
        return self._api.get(Summary, path("summary"), via=",".join(via) or None)

    def offer(self, spec: JobSpec) -> Offer:
        """What the job would cost and when it would start, or raise what `submit` would."""
        return self._api.post(Offer, path("offer"), spec)
