"""Projects and users, and what they have used."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

from vmq.model.errors import Invalid
from vmq.model.projects import Terms
from vmq.model.roles import Role
from vmq.model.units import MAX_SPAN_S
from vmq.model.views.cluster import Amounts

MAX_USERS_AT_ONCE = 5000


@dataclass(frozen=True, kw_only=True)
class ProjectView(Terms):
    name: str
    users: tuple[str, ...]
    booked: Amounts


@dataclass(frozen=True, kw_only=True)
class UserView:
    name: str
    admin: bool = False
    projects: tuple[str, ...] = ()
    """The default comes first."""
    roles: dict[str, Role] = field(default_factory=dict, hash=False)
    """By project. In a request, a project implies the role `member`, and a role the project.

    Beside `projects`, the role `member` adds no other project.
    """


@dataclass(frozen=True, kw_only=True)
class UserChange:
    """A field that is left out is not changed."""

    admin: bool | None = None
    projects: tuple[str, ...] | None = None
    roles: dict[str, Role] | None = field(default=None, hash=False)
    """As for `UserView`. In a project that this lacks, the user keeps their role."""


@dataclass(frozen=True, kw_only=True)
class IssuedToken(UserView):
    """A user with a new token, which is shown once."""

    token: str
    token_id: int
    expires_at: datetime | None
    confined_to: tuple[str, ...] | None = None
    """If a manager issued it, the projects in which it works."""


@dataclass(frozen=True, kw_only=True)
class TokenView:
    id: int
    user: str
    created_at: datetime
    expires_at: datetime | None
    confined_to: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class KeyView:
    """An ssh key in a user's profile."""

    id: int
    user: str
    type: str
    fingerprint: str
    comment: str
    key: str
    """The whole line."""
    added_at: datetime
    confined_to: tuple[str, ...] | None
    """The projects whose VMs get it, if not all do."""


@dataclass(frozen=True, kw_only=True)
class KeyChange:
    keys: tuple[KeyView, ...]
    """Those that were added, or the one that was removed."""
    booted_vms: int
    """How many of the user's VMs the change does not reach, since they have booted."""


@dataclass(frozen=True, kw_only=True)
class MemberView:
    name: str
    role: Role


@dataclass(frozen=True, kw_only=True)
class MemberChange:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    name: str
    role: Role | None = None
    """By default the one that they have, or else `member`."""


@dataclass(frozen=True, kw_only=True)
class MemberChanges:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    members: tuple[MemberChange, ...]
    lifetime_s: float | None = None
    """Of the tokens that are issued."""

    def __post_init__(self) -> None:
        if len(self.members) > MAX_USERS_AT_ONCE:
            raise Invalid(f"at most {MAX_USERS_AT_ONCE:,} users can be added at once")
        if self.lifetime_s is not None and not 0 < self.lifetime_s <= MAX_SPAN_S:
            raise Invalid("a token's lifetime must be above 0 and at most ten years")


@dataclass(frozen=True, kw_only=True)
class Enrolment(MemberView):
    project: str
    is_new: bool
    """To the project."""
    token: str | None
    """For a newcomer, unless they have their own way to log in. It is shown once."""
    expires_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class RosterView:
    members: tuple[MemberChange, ...]
    name_column: str
    ignored_columns: tuple[str, ...]
    skipped: dict[int, str] = field(hash=False)
    """What each line that holds no student is."""


@dataclass(frozen=True, kw_only=True)
class UsageRow:
    project: str
    user: str
    jobs: int
    cpu_hours: float
    memory_gib_hours: float
    device_hours: dict[str, float] = field(default_factory=dict, hash=False)
    """By kind."""


@dataclass(frozen=True, kw_only=True)
class ShareRow:
    """The figures behind the priority of a project or, if `user` is given, of a user within it."""

    project: str
    user: str | None
    share: float
    cpu_hours: float
    memory_gib_hours: float
    """Past use, after decay."""
    used: float
    factor: float
