"""A user who asks for something, and what the table of roles lets them do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import QueryableAttribute

from vmq.model.errors import Forbidden
from vmq.model.roles import RULES, Permission, Reach, Role
from vmq.store.tables import Job


@dataclass(frozen=True)
class Caller:
    name: str
    admin: bool
    projects: tuple[str, ...]
    expires_at: float | None = None
    """When the token that they showed does."""
    roles: Mapping[str, Role] = field(default_factory=dict, hash=False)
    """In a project of theirs that this lacks, they are a member."""
    isolated: frozenset[str] = frozenset()
    """Those of their projects that are."""
    confined_to: tuple[str, ...] | None = None
    """Set if their token came from a manager, who may have kept a copy."""

    def confined(self, projects: tuple[str, ...]) -> "Caller":
        """At most a member, and only of these, whatever else the user is or becomes."""
        return replace(
            self,
            admin=False,
            projects=tuple(project for project in self.projects if project in projects),
            roles={project: role for project, role in self.roles.items() if role is Role.VIEWER},
            confined_to=projects,
        )

    def role_in(self, project: str) -> Role | None:
        return self.roles.get(project, Role.MEMBER) if project in self.projects else None

    def reach(self, permission: Permission, project: str) -> Reach:
        if self.admin:
            return Reach.ALL
        if (role := self.role_in(project)) is None:
            return Reach.NONE
        return RULES[permission].reach(role, isolated=project in self.isolated)

    def may(self, permission: Permission, project: str, owner: str | None = None) -> bool:
        """`owner` is the user whose thing it is. Without one, it is the project's."""
        reach = self.reach(permission, project)
        return reach is Reach.ALL or (reach is Reach.OWN and owner == self.name)

    def must(self, permission: Permission, project: str, owner: str | None = None) -> None:
        if self.may(permission, project, owner):
            return
        if (role := self.role_in(project)) is None:
            raise self.not_in(project)
        rule = RULES[permission]
        whose = f" for {owner or 'others'}" if self.reach(permission, project) is Reach.OWN else ""
        helper = "one of its managers" if rule.manager is Reach.ALL else "an admin"
        raise Forbidden(
            f"user {self.name} is a {role} of project {project}, and may not {rule.words}{whose}; "
            f"ask {helper}"
        )

    def must_be_admin(self, to: str) -> None:
        if not self.admin:
            raise Forbidden(f"only an admin may {to}")

    def not_in(self, project: str) -> Forbidden:
        if self.confined_to is None or project in self.confined_to:
            return Forbidden(f"user {self.name} is not in project {project}")
        return Forbidden(
            f"this token of {self.name} works only in {' and '.join(self.confined_to)}; ask an "
            f"admin, or a manager of {project}, for another"
        )

    def sees(self, project: str) -> bool:
        """The project, and what it has for all its users. For a user's things, see below."""
        return self.admin or project in self.projects

    def sees_rows(self, project: QueryableAttribute[Any]) -> ColumnElement[bool]:
        return true() if self.admin else project.in_(self.projects)

    def sees_job(self, job: Job) -> bool:
        return self.may(Permission.SEE, job.project, job.user)

    def sees_owned(
        self, project: QueryableAttribute[Any], owner: QueryableAttribute[Any]
    ) -> ColumnElement[bool]:
        """`may(SEE, ...)`, for a query."""
        whole = [name for name in self.projects if self.may(Permission.SEE, name)]
        if self.admin or len(whole) == len(self.projects):
            return self.sees_rows(project)
        own = [name for name in self.projects if self.may(Permission.SEE, name, self.name)]
        return project.in_(own) & (project.in_(whole) | (owner == self.name))
