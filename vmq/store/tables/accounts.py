"""Who may use the cluster."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.model.limits import OwnLimits, UserLimits
from vmq.model.projects import Terms
from vmq.model.roles import Grant, Role
from vmq.store.columns import Json, Serial, Table


class Project(Table):
    __tablename__ = "projects"

    name: Mapped[str] = mapped_column(primary_key=True)
    terms: Mapped[Terms] = mapped_column(Json(Terms))
    own_limits: Mapped[dict[str, OwnLimits] | None] = mapped_column(Json(dict[str, OwnLimits]))
    """By user, for those who have any."""

    def limits_of(self, user: str) -> UserLimits:
        return (self.own_limits or {}).get(user, OwnLimits()).over(self.terms.user_limits)

    def forget_limits_of(self, user: str) -> None:
        if self.own_limits and user in self.own_limits:
            self.own_limits = {name: own for name, own in self.own_limits.items() if name != user}


class User(Table):
    __tablename__ = "users"

    name: Mapped[str] = mapped_column(primary_key=True)
    admin: Mapped[bool]
    projects: Mapped[tuple[str, ...]]
    roles: Mapped[dict[str, Role] | None] = mapped_column(Json(dict[str, Role]))
    """In a project of theirs that this lacks, they are a member."""
    grants: Mapped[dict[str, Grant] | None] = mapped_column(Json(dict[str, Grant]))
    """Those of their roles that last only while the provider says so, by project."""

    tokens: Mapped[list["Token"]] = relationship(cascade="all, delete-orphan", order_by="Token.id")
    identity: Mapped["Identity | None"] = relationship(cascade="all, delete-orphan")
    ssh_keys: Mapped[list["SshKey"]] = relationship(
        cascade="all, delete-orphan", order_by="SshKey.id"
    )

    def role_in(self, project: str) -> Role | None:
        return (self.roles or {}).get(project, Role.MEMBER) if project in self.projects else None

    @property
    def memberships(self) -> dict[str, Role]:
        """Their role in each of their projects, with the default first."""
        return {project: (self.roles or {}).get(project, Role.MEMBER) for project in self.projects}


class Token(Table):
    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    user: Mapped[str] = mapped_column(ForeignKey("users.name"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[float]
    expires_at: Mapped[float | None]
    confined_to: Mapped[tuple[str, ...] | None]
    """If a manager issued it, the projects in which it works."""
    is_session: Mapped[bool | None]
    """Whether a sign-in made it."""


class Identity(Table):
    """The person who signs in as a user."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    user: Mapped[str] = mapped_column(ForeignKey("users.name"), primary_key=True)
    issuer: Mapped[str]
    subject: Mapped[str]
    signed_in_at: Mapped[float | None]


class SshKey(Table):
    __tablename__ = "ssh_keys"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    user: Mapped[str] = mapped_column(ForeignKey("users.name"), index=True)
    line: Mapped[str]
    added_at: Mapped[float]
    confined_to: Mapped[tuple[str, ...] | None]
    """If it was added with a manager's token, the projects whose VMs get it."""
