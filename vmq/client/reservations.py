"""Standing reservations. One is named `NAME` or `PROJECT:NAME`."""

import builtins
from dataclasses import replace
from datetime import date, datetime

from vmq.client.connection import Routes, path, time_text
from vmq.model.reservations import ReservationSpec
from vmq.model.views.reservations import ReservationView


class Reservations(Routes):
    def list(self) -> builtins.list[ReservationView]:
        return self._api.get(list[ReservationView], path("reservations"))

    def add(self, spec: ReservationSpec) -> ReservationView:
        body = replace(spec, time_zone=spec.zone_name)  # JSON keeps only a time's offset
        return self._api.post(ReservationView, path("reservations"), body)

    def skip(self, reservation: str, when: date | datetime) -> ReservationView:
        """Leave out the occurrences of a day in its zone, or the one under way at a time."""
        text = time_text(when) if isinstance(when, datetime) else when.isoformat()
        target = path("reservations", reservation, "skip")
        return self._api.post(ReservationView, target, {"when": text})

    def remove(self, reservation: str) -> None:
        """Its jobs are suspended, and stay."""
        self._api.delete(path("reservations", reservation))
