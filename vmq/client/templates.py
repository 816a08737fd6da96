"""The saved guests from which warm VMs are cloned."""

import builtins

from vmq.client.connection import Routes, path
from vmq.model.views.templates import TemplateView


class Templates(Routes):
    def list(self) -> builtins.list[TemplateView]:
        """One for each host that has a template, or is building it."""
        return self._api.get(list[TemplateView], path("templates"))

    def remove(self, template: str) -> None:
        """Its clones go on, and the next job that needs it builds it again."""
        self._api.delete(path("templates", template))
