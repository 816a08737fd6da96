"""Managing hosts and their maintenance."""

import builtins
from datetime import datetime

from vmq.client.connection import Routes, path, time_text
from vmq.model.views.cluster import HostChange, HostCredentials, HostView, MaintenanceView


class Hosts(Routes):
    def list(self) -> builtins.list[HostView]:
        return self._api.get(list[HostView], path("hosts"))

    def get(self, name: str) -> HostView:
        return self._api.get(HostView, path("hosts", name))

    def add(self, name: str) -> HostCredentials:
        return self._api.post(HostCredentials, path("hosts"), {"name": name})

    def renew(self, name: str) -> HostCredentials:
        """Issue new credentials. The old ones stop working."""
        return self._api.post(HostCredentials, path("hosts", name, "renew"))

    def change(self, name: str, change: HostChange) -> HostView:
        return self._api.call(HostView, "PATCH", path("hosts", name), body=change)

    def drain(self, name: str, *, evacuate: bool = False) -> HostView:
        """The host is `evacuating` while VMs remain, and its `reason` says what blocks them."""
        return self._api.post(HostView, path("hosts", name, "drain"), {"evacuate": evacuate})

    def undrain(self, name: str) -> HostView:
        return self._api.post(HostView, path("hosts", name, "undrain"))

    def fence(self, name: str, *, is_off: bool = False) -> HostView:
        """Power a silent host off with the fence command, or confirm that it `is_off`."""
        target = path("hosts", name, "fence")
        return self._api.call(HostView, "POST", target, body={"is_off": is_off}, no_timeout=True)

    def remove(self, name: str) -> None:
        self._api.delete(path("hosts", name))

    def book_maintenance(
        self, name: str, start: datetime, end: datetime, note: str = ""
    ) -> MaintenanceView:
        body = {"host": name, "start": time_text(start), "end": time_text(end), "note": note}
        return self._api.post(MaintenanceView, path("maintenance"), body)

    def maintenance(self) -> builtins.list[MaintenanceView]:
        return self._api.get(list[MaintenanceView], path("maintenance"))

    def cancel_maintenance(self, booking: int) -> None:
        self._api.delete(path("maintenance", booking))
