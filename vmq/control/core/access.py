"""Who is calling, and what they may see and touch. A project is the boundary."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, select, true
from sqlalchemy.orm import QueryableAttribute

from vmq.control.core.transaction import Transaction
from vmq.model.errors import Forbidden, NotFound, Refused, Unauthenticated
from vmq.store.tables import Host, Project, Token, User

_BEARER = (
    select(User.name, User.admin, User.projects, Token.expires_at)
    .join(Token)
    .where(Token.digest == bindparam("digest"))
)


@dataclass(frozen=True)
class Caller:
    name: str
    admin: bool
    projects: tuple[str, ...]
    expires_at: float | None = None
    """When the token that they showed does."""

    def sees(self, project: str) -> bool:
        return self.admin or project in self.projects

    def sees_rows(
        self, project: QueryableAttribute[str] | QueryableAttribute[str | None]
    ) -> ColumnElement[bool]:
        return true() if self.admin else project.in_(self.projects)

    def must_be_admin(self, to: str) -> None:
        if not self.admin:
            raise Forbidden(f"only an admin may {to}")


def new_secret(tx: Transaction) -> str:
    return f"vmq_{tx.random.randbytes(24).hex()}"


def digest(secret: str) -> str:
    """A plain hash will do: these secrets are long and random, unlike passwords."""
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(tx: Transaction, secret: str) -> Caller:
    found = next(iter(tx.query(_BEARER, digest=digest(secret))), None)
    if found is None:
        raise Unauthenticated("the token is unknown or revoked; ask an admin for a new one")
    if found.expires_at is not None and found.expires_at <= tx.now:
        raise Unauthenticated("the token has expired; ask an admin for a new one")
    return Caller(*found)


def authenticate_host(tx: Transaction, secret: str) -> str:
    name = tx.session.scalar(select(Host.name).where(Host.token_digest == digest(secret)))
    if name is None:
        raise Unauthenticated("the host token is unknown; issue one with `vmq host renew`")
    return name


def find_host(tx: Transaction, name: str) -> Host:
    host = tx.session.get(Host, name)
    if host is None:
        raise NotFound(f"there is no host {name!r}; see `vmq host list`")
    return host


def find_project(tx: Transaction, caller: Caller, name: str | None) -> Project:
    """The project named, or else the caller's default one."""
    if name is None and not caller.projects:
        raise Refused(f"user {caller.name} is in no project; name one with --project")
    project = tx.session.get(Project, caller.projects[0] if name is None else name)
    if project is None:
        raise _no_project(name)
    if not caller.sees(project.name):
        raise Forbidden(f"user {caller.name} is not in project {name}")
    return project


def check_projects(tx: Transaction, names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, each once, if all are projects."""
    distinct = tuple(dict.fromkeys(names))
    for name in distinct:
        if tx.session.get(Project, name) is None:
            raise _no_project(name)
    return distinct


def _no_project(name: str | None) -> NotFound:
    return NotFound(f"there is no project {name!r}; see `vmq project list`")
