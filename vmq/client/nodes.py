"""The machines that run the control plane. For admins."""

import builtins

from vmq.client.connection import Routes, path
from vmq.model.views.nodes import NodeProcessView


class Nodes(Routes):
    def list(self) -> builtins.list[NodeProcessView]:
        """One for each process that runs, or that fell silent within the last day."""
        return self._api.get(list[NodeProcessView], path("nodes"))

    def forget(self, node: str) -> None:
        """Drop the silent processes of a machine that is gone for good."""
        self._api.delete(path("nodes", node))
