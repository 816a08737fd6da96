"""Finds out who is calling, and finds the projects and hosts that they name."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import bindparam, select

from vmq.control.core.callers import Caller as Caller
from vmq.control.core.transaction import Transaction
from vmq.model.errors import NotFound, Refused, Unauthenticated
from vmq.store.tables import Host, Project, Token, User

_BEARER = (
    select(User.name, User.admin, User.projects, User.roles, Token.expires_at, Token.confined_to)
    .join(Token)
    .where(Token.digest == bindparam("digest"))
)
_ALL_TERMS = select(Project.name, Project.terms)
_TERMS = _ALL_TERMS.where(Project.name.in_(bindparam("names", expanding=True)))


def new_secret(tx: Transaction) -> str:
    return f"vmq_{tx.random.randbytes(24).hex()}"


def digest(secret: str) -> str:
    """A plain hash will do: these secrets are long and random, unlike passwords."""
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(tx: Transaction, secret: str) -> Caller:
    found = next(iter(tx.query(_BEARER, digest=digest(secret))), None)
    if found is None:
        raise Unauthenticated(f"the token is unknown or revoked; {_way_back_in(tx)}")
    if found.expires_at is not None and found.expires_at <= tx.now:
        raise Unauthenticated(f"the token has expired; {_way_back_in(tx)}")
    caller = Caller(found.name, found.admin, found.projects, found.expires_at, found.roles or {})
    if found.confined_to is not None:
        caller = caller.confined(found.confined_to)
    return _knowing_isolation(tx, caller)


def _way_back_in(tx: Transaction) -> str:
    sign_in = "sign in again, as with `vmq login URL --sso`, or " if tx.settings.sso.is_on else ""
    return f"{sign_in}ask an admin for a new one"


def caller_of(tx: Transaction, user: User) -> Caller:
    """With all the user's rights."""
    caller = Caller(user.name, user.admin, user.projects, roles=user.roles or {})
    return _knowing_isolation(tx, caller)


def _knowing_isolation(tx: Transaction, caller: Caller) -> Caller:
    if caller.admin:  # it makes no difference to what they may do
        return caller
    found = tx.query(_TERMS, names=caller.projects)
    return replace(caller, isolated=frozenset(name for name, terms in found if terms.isolated))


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
        raise caller.not_in(project.name)
    return project


def is_isolated(tx: Transaction, project: str) -> bool:
    with tx.session.no_autoflush:
        found = tx.session.get(Project, project)
    return found is not None and found.terms.isolated


def isolated_projects(tx: Transaction, caller: Caller) -> frozenset[str]:
    """Among those that the caller sees."""
    if not caller.admin:
        return caller.isolated
    return frozenset(name for name, terms in tx.query(_ALL_TERMS) if terms.isolated)


def namespace(tx: Transaction, project: str, user: str) -> str:
    """Whose the names of this user's jobs and caches are. "" stands for the whole project."""
    return user if is_isolated(tx, project) else ""


def check_projects(tx: Transaction, names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, each once, if all are projects."""
    distinct = tuple(dict.fromkeys(names))
    for name in distinct:
        if tx.session.get(Project, name) is None:
            raise _no_project(name)
    return distinct


def _no_project(name: str | None) -> NotFound:
    return NotFound(f"there is no project {name!r}; see `vmq project list`")
