"""Projects, users, and their tokens and ssh keys."""

import builtins
import time
from collections.abc import Callable, Sequence

from vmq.client.connection import Routes, path
from vmq.model.errors import Refused
from vmq.model.projects import Terms
from vmq.model.views.accounts import (
    Enrolment,
    IssuedToken,
    KeyChange,
    KeyView,
    MemberChange,
    MemberChanges,
    MemberView,
    ProjectView,
    RosterView,
    TokenView,
    UserChange,
    UserView,
)
from vmq.model.views.closing import ClosingOptions, ClosingView
from vmq.model.views.limits import StorageView
from vmq.model.views.sso import IdentityView

_DEFAULTS = Terms()
_CLOSING_POLL_S = 0.5


class Projects(Routes):
    def list(self) -> builtins.list[ProjectView]:
        return self._api.get(list[ProjectView], path("projects"))

    def add(self, name: str, terms: Terms = _DEFAULTS) -> ProjectView:
        return self._api.post(ProjectView, path("projects", name), terms)

    def change(self, name: str, **terms: object) -> ProjectView:
        """Change the fields of `Terms` that are named. None lifts a cap."""
        return self._api.call(ProjectView, "PATCH", path("projects", name), body=terms)

    def remove(self, name: str) -> None:
        self._api.delete(path("projects", name))

    def preview_closing(self, name: str, *, keep_users: bool = False) -> ClosingView:
        """What `close` would remove."""
        return self._api.get(ClosingView, path("projects", name, "closing"), keep_users=keep_users)

    def close(
        self,
        name: str,
        *,
        keep_users: bool = False,
        on_progress: Callable[[ClosingView], None] = lambda left: None,
    ) -> None:
        """Remove the project with all that it has, and wait for that. It can be called again."""
        target, options = path("projects", name, "closing"), ClosingOptions(keep_users=keep_users)
        while not (left := self._api.post(ClosingView, target, options)).closed:
            if left.obstacle:
                raise Refused(f"project {name} is not closed: {left.obstacle}, and try again")
            on_progress(left)
            time.sleep(_CLOSING_POLL_S)

    def members(self, name: str) -> builtins.list[MemberView]:
        """With its managers and viewers."""
        return self._api.get(list[MemberView], path("projects", name, "members"))

    def enrol(
        self, name: str, members: Sequence[MemberChange], *, lifetime_s: float | None = None
    ) -> builtins.list[Enrolment]:
        """Put all these users in the project or none, and add those who are unknown."""
        body = MemberChanges(members=tuple(members), lifetime_s=lifetime_s)
        return self._api.post(list[Enrolment], path("projects", name, "members"), body)

    def read_roster(self, name: str, content: bytes) -> RosterView:
        """Whom a file for `vmq user import` names. Nothing changes."""
        target = path("projects", name, "roster")
        return self._api.call(RosterView, "POST", target, upload=[content])

    def remove_member(self, name: str, user: str) -> None:
        self._api.delete(path("projects", name, "members", user))

    def storage(self, name: str) -> StorageView:
        return self._api.get(StorageView, path("projects", name, "storage"))


class Users(Routes):
    def list(self) -> builtins.list[UserView]:
        return self._api.get(list[UserView], path("users"))

    def add(
        self, users: Sequence[UserView], *, lifetime_s: float | None = None
    ) -> builtins.list[IssuedToken]:
        """Add all of them or none, each with a first token."""
        body = {"users": users, "lifetime_s": lifetime_s}
        return self._api.post(list[IssuedToken], path("users"), body)

    def change(self, name: str, change: UserChange) -> UserView:
        return self._api.call(UserView, "PATCH", path("users", name), body=change)

    def remove(self, name: str) -> None:
        self._api.delete(path("users", name))

    def issue_token(self, name: str, *, lifetime_s: float | None = None) -> IssuedToken:
        body = {"lifetime_s": lifetime_s}
        return self._api.post(IssuedToken, path("users", name, "tokens"), body)

    def tokens(self, name: str) -> builtins.list[TokenView]:
        return self._api.get(list[TokenView], path("users", name, "tokens"))

    def revoke_token(self, name: str, token: int) -> None:
        self._api.delete(path("users", name, "tokens", token))

    def keys(self, name: str) -> builtins.list[KeyView]:
        return self._api.get(list[KeyView], path("users", name, "keys"))

    def add_keys(self, name: str, text: str) -> KeyChange:
        """Add those in the text of a `.pub` or an `authorized_keys` file to the user's profile."""
        return self._api.post(KeyChange, path("users", name, "keys"), {"keys": text})

    def remove_key(self, name: str, key: int) -> KeyChange:
        return self._api.call(KeyChange, "DELETE", path("users", name, "keys", key))

    def links(self) -> builtins.list[IdentityView]:
        return self._api.get(list[IdentityView], path("identities"))

    def link(self, name: str, subject: str) -> IdentityView:
        """Let the person whom the provider knows by that subject sign in as the user."""
        target = path("users", name, "identity")
        return self._api.call(IdentityView, "PUT", target, body={"subject": subject})

    def unlink(self, name: str) -> None:
        self._api.delete(path("users", name, "identity"))

    def end_session(self) -> None:
        """Revoke this client's token, if a sign-in made it."""
        self._api.delete(path("sso", "session"))
