"""Who is in a project, as its managers see and change it."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from vmq.control.accounts import tokens, users
from vmq.control.core.access import Caller, find_project
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Forbidden, NotFound, TooLarge
from vmq.model.roles import Permission, Role
from vmq.model.texts import MAX_FILE_MIB, as_text
from vmq.model.units import MIB, format_size
from vmq.model.user_files import parse_user_file
from vmq.model.views.accounts import Enrolment, IssuedToken, MemberChange, MemberView, RosterView
from vmq.store.receivers import Receiver, gather
from vmq.store.tables import User

_NAMED = select(User).where(User.name.in_(IDS)).options(selectinload(User.tokens))


def of(tx: Transaction, project: str) -> list[MemberView]:
    rows = tx.query(select(User.name, User.projects, User.roles).order_by(User.name))
    return [
        MemberView(name=name, role=(roles or {}).get(project, Role.MEMBER))
        for name, projects, roles in rows
        if project in projects
    ]


def list_members(tx: Transaction, caller: Caller, project: str) -> list[MemberView]:
    return [each for each in of(tx, project) if caller.may(Permission.SEE, project, each.name)]


def enrol(
    tx: Transaction,
    caller: Caller,
    project: str,
    wanted: Sequence[MemberChange],
    lifetime_s: float | None,
) -> list[Enrolment]:
    """Add the users who are unknown, and put all in the project. Repeating it changes nothing."""
    caller.must(Permission.MANAGE_MEMBERS, project)
    users.check_names(names := [each.name for each in wanted])
    known = {
        user.name: user for ids in in_batches(names) for user in tx.session.scalars(_NAMED, ids)
    }
    everyone = [known.get(name) or users.new(tx, name) for name in names]
    newcomers = [user for user in everyone if project not in user.projects]
    for user, each in zip(everyone, wanted, strict=True):
        _give_role(tx, caller, user, project, each.role or user.role_in(project) or Role.MEMBER)
        # A manager through a group must not make that role last by naming themself.
        may_give = each.role is not Role.MANAGER or caller.may(Permission.APPOINT, project)
        users.note_given_by_hand(user, project, each.role if may_give else None)
    in_need = [user for user in newcomers if _needs_token(tx, caller, user, project)]
    scope = None if caller.admin else (project,)
    issued = tokens.issue_all(tx, in_need, lifetime_s, tokens.last_expiry(caller), scope)
    by_name, joined = {each.name: each for each in issued}, {user.name for user in newcomers}
    return [
        _enrolment(user, project, by_name.get(user.name), is_new=user.name in joined)
        for user in everyone
    ]


def remove(tx: Transaction, caller: Caller, project: str, name: str) -> None:
    """The account stays, and so do their jobs."""
    caller.must(Permission.MANAGE_MEMBERS, project)
    user = tx.session.get(User, name)
    if user is None or project not in user.projects:
        raise NotFound(f"project {project} has no user {name!r}; see `vmq user list`")
    _check_may_change(caller, user, project)
    users.leave(tx, user, project)
    tx.record("account", f"user {name} was removed from project {project}")


def read_roster(
    plane: ControlPlane, caller: Caller, project: str, size_bytes: int
) -> Receiver[RosterView]:
    with plane.read() as tx:
        project = find_project(tx, caller, project).name
    caller.must(Permission.MANAGE_MEMBERS, project)
    _check_roster_size(size_bytes)
    data = yield from gather(plane.settings.data_dir, _check_roster_size)
    found = parse_user_file("the roster", as_text("the roster", data), (project,))
    return RosterView(
        members=found.members_of(project),
        name_column=found.name_column,
        ignored_columns=found.ignored_columns,
        skipped=dict(found.skipped),
    )


def _check_roster_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_MIB * MIB:
        raise TooLarge(f"the roster is too large; the limit is {format_size(MAX_FILE_MIB)}")


def _give_role(tx: Transaction, caller: Caller, user: User, project: str, role: Role) -> None:
    if role is user.role_in(project):
        return
    _check_may_change(caller, user, project)
    if role is Role.MANAGER:
        caller.must(Permission.APPOINT, project)
    users.set_roles(tx, user, user.memberships | {project: role})
    tx.record("account", f"user {user.name} is a {role} of project {project}")


def _check_may_change(caller: Caller, user: User, project: str) -> None:
    if user.role_in(project) is Role.MANAGER:
        caller.must(Permission.APPOINT, project)
    if user.admin and not caller.admin:
        raise Forbidden(f"user {user.name} is an admin, so only an admin may change their projects")


def _needs_token(tx: Transaction, caller: Caller, user: User, project: str) -> bool:
    may_issue = caller.admin or tokens.is_managers_to_issue(user, (project,))
    return may_issue and not tokens.has_unconfined(tx, user)


def _enrolment(user: User, project: str, issued: IssuedToken | None, *, is_new: bool) -> Enrolment:
    return Enrolment(
        name=user.name,
        role=user.memberships[project],
        project=project,
        is_new=is_new,
        token=issued.token if issued else None,
        expires_at=issued.expires_at if issued else None,
    )
