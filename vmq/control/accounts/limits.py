"""Each user's limits in a project: showing them with their use, and setting one user's own."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import select

from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import reserved_time, snapshots
from vmq.model.errors import Invalid, NotFound
from vmq.model.limits import OwnLimits, UserLimits
from vmq.model.resources import Resources
from vmq.model.roles import Permission
from vmq.model.views.limits import LimitsView, UserUse
from vmq.store.tables import Project, User


def list_limits(tx: Transaction, caller: Caller, project: str) -> list[LimitsView]:
    """For each member, and for anyone else whose jobs run in the project."""
    found = find_project(tx, caller, project)
    users = tx.session.execute(select(User.name, User.projects))
    members = [name for name, projects in users if found.name in projects]
    every = _views(tx, found, members)
    return [view for view in every if caller.may(Permission.SEE, found.name, view.user)]


def change(
    tx: Transaction, caller: Caller, project: str, user: str, changes: Mapping[str, object]
) -> LimitsView:
    """Lowering a limit below its use stops nothing: it only holds back new starts."""
    found = _find_to_change(tx, caller, project, user)
    before = (found.own_limits or {}).get(user, OwnLimits())
    if unknown := changes.keys() - vars(before.values).keys():
        known = ", ".join(vars(before.values))
        raise Invalid(f"a user has no limit {min(unknown)[:80]!r}; there are {known}")
    try:
        values = msgspec.convert({**vars(before.values), **changes}, UserLimits)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None
    if changes:
        own = OwnLimits(tuple(sorted({*before.names, *changes})), values)
        found.own_limits = {**(found.own_limits or {}), user: own}
    return _changed(tx, found, user, "were changed")


def reset(tx: Transaction, caller: Caller, project: str, user: str) -> LimitsView:
    found = _find_to_change(tx, caller, project, user)
    found.forget_limits_of(user)
    return _changed(tx, found, user, "are the project's again")


def _find_to_change(tx: Transaction, caller: Caller, project: str, user: str) -> Project:
    found = find_project(tx, caller, project)
    caller.must(Permission.SET_LIMITS, found.name)
    member = tx.session.get(User, user)
    # An admin may submit to any project, and is held to its limits for each user.
    if member is None or not (found.name in member.projects or (member.admin and caller.admin)):
        raise NotFound(f"project {found.name} has no member {user[:80]!r}; see `vmq limit list`")
    return found


def _changed(tx: Transaction, project: Project, user: str, how: str) -> LimitsView:
    tx.record("account", f"the limits of user {user} in project {project.name} {how}")
    tx.wake_placement()
    return next(view for view in _views(tx, project, [user]) if view.user == user)


def _views(tx: Transaction, project: Project, users: Sequence[str]) -> list[LimitsView]:
    running, reserved = _running(tx, project.name), reserved_time.hours_by_user(tx, project.name)
    own = project.own_limits or {}
    return [
        LimitsView(
            project=project.name,
            user=user,
            limits=project.limits_of(user),
            own=own[user].names if user in own else (),
            used=_use(running[user], reserved.get(user, 0.0)),
        )
        for user in sorted({*users, *running, *reserved, *own})
    ]


def _running(tx: Transaction, project: str) -> defaultdict[str, list[Resources]]:
    """What each job of each user holds, as the planner counts it."""
    snapshot, sizes = snapshots.build_snapshot(tx), defaultdict(list)
    for active in snapshot.active:
        if active.job.project == project:
            sizes[active.job.user].append(active.job.size * len(active.hosts))
    for (other, user), claims in snapshot.users_elsewhere.items():
        if other == project:
            sizes[user] += [claim for claim in claims if claim.cpus]
    return sizes


def _use(jobs: Sequence[Resources], reserved_cpu_hours: float) -> UserUse:
    total = sum(jobs, Resources())
    return UserUse(
        cpus=total.cpus,
        memory_mib=total.memory_mib,
        jobs=len(jobs),
        devices=total.devices,
        reserved_cpu_hours=round(reserved_cpu_hours, 2) if reserved_cpu_hours < math.inf else None,
    )
