"""Each user's limits in a project."""

import builtins

from vmq.client.connection import Routes, path
from vmq.model.limits import check_cap
from vmq.model.views.limits import LimitsView


class Limits(Routes):
    def list(self, project: str) -> builtins.list[LimitsView]:
        """With their use. A member of an isolated project gets only their own."""
        return self._api.get(list[LimitsView], path("projects", project, "limits"))

    def change(self, project: str, user: str, **limits: object) -> LimitsView:
        """Set the fields of `UserLimits` that are named, for one user. None lifts a limit."""
        for name, value in limits.items():
            if isinstance(value, float):
                check_cap(name, value)  # JSON would turn `nan` into no limit
        target = path("projects", project, "limits", user)
        return self._api.call(LimitsView, "PATCH", target, body=limits)

    def reset(self, project: str, user: str) -> LimitsView:
        """Give the user the project's limits for each user again."""
        return self._api.call(LimitsView, "DELETE", path("projects", project, "limits", user))
