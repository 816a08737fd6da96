"""Users, and their roles in projects."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from sqlalchemy import exists, select

from vmq.control.accounts import tokens
from vmq.control.core import access
from vmq.control.core.access import Caller
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.model.errors import NotFound, Refused
from vmq.model.names import check_name
from vmq.model.roles import Grant, Permission, Reach, Role
from vmq.model.views.accounts import IssuedToken, UserChange, UserView
from vmq.model.views.cluster import Access
from vmq.store.tables import Project, SshKey, Token, User

_Credential = TypeVar("_Credential", Token, SshKey)
_NAMED = select(User.name).where(User.name.in_(IDS))


def find(tx: Transaction, caller: Caller, name: str) -> User:
    if name != caller.name:
        caller.must_be_admin("act for another user")
    user = tx.session.get(User, name)
    if user is None:
        raise NotFound(f"there is no user {name!r}; see `vmq user list`")
    return user


def list_users(tx: Transaction) -> list[UserView]:
    return [view(user) for user in tx.session.scalars(select(User).order_by(User.name))]


def add(tx: Transaction, wanted: Sequence[UserView], lifetime_s: float | None) -> list[IssuedToken]:
    check_names(names := [each.name for each in wanted])
    taken = {name for batch in in_batches(names) for (name,) in tx.query(_NAMED, **batch)}
    added = []
    for each in wanted:
        if each.name in taken:
            raise Refused(f"there is a user {each.name} already; `vmq user token` issues a token")
        added.append(user := new(tx, each.name, admin=each.admin))
        roles = _roles_meant(each.projects or None, each.roles)
        set_roles(tx, user, dict.fromkeys(each.projects, Role.MEMBER) | roles)
    return tokens.issue_all(tx, added, lifetime_s)


def check_names(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        check_name("user", name)
        if count > 1:
            raise Refused(f"user {name} is named twice; name each user once")


def new(tx: Transaction, name: str, *, admin: bool = False) -> User:
    tx.session.add(user := User(name=name, admin=admin, projects=(), roles={}, tokens=[]))
    return user


def change(tx: Transaction, user: User, wanted: UserChange) -> None:
    projects = user.projects if wanted.projects is None else wanted.projects
    kept = {project: user.role_in(project) or Role.MEMBER for project in projects}
    roles = _roles_meant(wanted.projects, wanted.roles or {})
    set_roles(tx, user, kept | roles)
    for project in wanted.projects or ():
        note_given_by_hand(user, project)
    for project, role in roles.items():
        note_given_by_hand(user, project, role)
    if wanted.admin is False:
        _check_is_not_last_admin(tx, user)
    if wanted.admin is not None:
        user.admin = wanted.admin
    tx.record("account", f"user {user.name} was changed")


def set_roles(tx: Transaction, user: User, roles: Mapping[str, Role]) -> None:
    """Put the user in exactly these projects, of which the first is their default."""
    if left := set(user.projects) - roles.keys():
        _withdraw(user.tokens, left)
        _withdraw(user.ssh_keys, left)
        _forget_limits(tx, user, left)
    user.projects = tx.once(access.check_projects, tuple(roles))
    user.roles = {project: role for project, role in roles.items() if role is not Role.MEMBER}
    if user.grants:
        user.grants = {p: grant for p, grant in user.grants.items() if grant.role is roles.get(p)}


def note_given_by_hand(user: User, project: str, role: Role | None = None) -> None:
    """Make a role that the user may so far have only through a group outlast that group.

    Without a role, that is their membership, and no more.
    """
    if not user.grants or (grant := user.grants.get(project)) is None:
        return
    role = role or (Role.MEMBER if grant.role is Role.MANAGER else grant.role)
    others = {name: each for name, each in user.grants.items() if name != project}
    user.grants = others if role is grant.role else others | {project: Grant(grant.role, role)}


def leave(tx: Transaction, user: User, project: str) -> None:
    set_roles(tx, user, {name: role for name, role in user.memberships.items() if name != project})


def remove(tx: Transaction, user: User) -> None:
    """Their jobs belong to projects, and go on."""
    _check_is_not_last_admin(tx, user)
    _forget_limits(tx, user, tx.session.scalars(select(Project.name)).all())
    tx.session.delete(user)
    tx.record("account", f"user {user.name} was removed")


def issue_token(tx: Transaction, user: User, lifetime_s: float | None) -> IssuedToken:
    """One that carries all the user's rights."""
    return tokens.issue_all(tx, [user], lifetime_s)[0]


def view(user: User) -> UserView:
    return UserView(
        name=user.name, admin=user.admin, projects=user.projects, roles=user.memberships
    )


def access_of(tx: Transaction, caller: Caller) -> dict[str, Access]:
    def allowed(project: str) -> dict[str, Reach]:
        reaches = {each.value: caller.reach(each, project) for each in Permission}
        return {name: reach for name, reach in reaches.items() if reach is not Reach.NONE}

    return {
        project: Access(role=role, isolated=access.is_isolated(tx, project), may=allowed(project))
        for project in caller.projects
        if (role := caller.role_in(project))
    }


def _roles_meant(projects: Sequence[str] | None, roles: Mapping[str, Role]) -> dict[str, Role]:
    """A program that knows no roles may send back a user's with other `projects`, which count."""
    return {
        project: role
        for project, role in roles.items()
        if role is not Role.MEMBER or projects is None or project in projects
    }


def _withdraw(credentials: list[_Credential], projects: set[str]) -> None:
    """What a manager may hold must not work again if the user comes back to the project."""
    for each in [each for each in credentials if each.confined_to is not None]:
        each.confined_to = tuple(name for name in each.confined_to or () if name not in projects)
        if not each.confined_to:
            credentials.remove(each)


def _forget_limits(tx: Transaction, user: User, projects: Iterable[str]) -> None:
    for name in projects:
        if project := tx.session.get(Project, name):
            project.forget_limits_of(user.name)


def _check_is_not_last_admin(tx: Transaction, user: User) -> None:
    another = exists().where(User.admin, User.name != user.name)
    if user.admin and not tx.session.scalar(select(another)):
        raise Refused(f"user {user.name} is the last admin; make another first")
