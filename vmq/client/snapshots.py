"""The snapshots of a VM's disks. `operations.wait` follows what these methods begin."""

import builtins

from vmq.client.connection import Routes, path
from vmq.model.views.jobs import OperationView
from vmq.model.views.snapshots import SnapshotView


class Snapshots(Routes):
    def list(self, vm: str | int) -> builtins.list[SnapshotView]:
        return self._api.get(list[SnapshotView], path("vms", vm, "snapshots"))

    def add(self, vm: str | int, name: str) -> OperationView:
        return self._api.post(OperationView, path("vms", vm, "snapshots"), {"name": name})

    def restore(self, vm: str | int, name: str) -> OperationView:
        """Discard the present disks and memory. A guest that ran starts again afterwards."""
        return self._api.post(OperationView, path("vms", vm, "snapshots", name, "restore"))

    def remove(self, vm: str | int, name: str) -> OperationView:
        return self._api.call(OperationView, "DELETE", path("vms", vm, "snapshots", name))
