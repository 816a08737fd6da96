"""The roles in a project, and the one table of what each may do. Admins may do everything."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple


class Role(StrEnum):
    """From the lowest to the highest."""

    VIEWER = auto()
    MEMBER = auto()
    MANAGER = auto()


def highest(role: Role, other: Role | None) -> Role:
    return max(role, other or role, key=list(Role).index)


@dataclass(frozen=True)
class Grant:
    """A role that a user has through a group at the sign-on provider."""

    role: Role
    by_hand: Role | None
    """The lower one that an admin or a manager gave them, which holds again without the group."""


class Permission(StrEnum):
    SEE = auto()
    SUBMIT = auto()
    CONTROL = auto()
    SESSION = auto()
    SNAPSHOT = auto()
    RESIZE = auto()
    REBUILD = auto()
    CHANGE_DATA = auto()
    REMOVE_TEMPLATE = auto()
    PUBLISH_IMAGE = auto()
    MANAGE_MEMBERS = auto()
    SET_LIMITS = auto()
    RESERVE = auto()
    CLOSE_PROJECT = auto()
    APPOINT = auto()
    CHANGE_TERMS = auto()


class Reach(StrEnum):
    """Whose things a permission covers."""

    NONE = auto()
    OWN = auto()
    ALL = auto()
    """Every user's, and the project's."""


class Rule(NamedTuple):
    viewer: Reach
    isolated_member: Reach
    member: Reach
    manager: Reach
    words: str
    """For refusals and the manual."""

    def reach(self, role: Role, *, isolated: bool) -> Reach:
        if role is Role.MEMBER:
            return self.isolated_member if isolated else self.member
        return self.manager if role is Role.MANAGER else self.viewer


NONE, OWN, ALL = Reach
RULES: Mapping[Permission, Rule] = {
    Permission.SEE: Rule(ALL, OWN, ALL, ALL, "see jobs, output, data and usage"),
    Permission.SUBMIT: Rule(NONE, OWN, OWN, ALL, "submit jobs"),
    Permission.CONTROL: Rule(NONE, OWN, ALL, ALL, "act on jobs and connect to their VMs"),
    Permission.SESSION: Rule(NONE, OWN, OWN, ALL, "use exec and cp"),
    Permission.SNAPSHOT: Rule(NONE, OWN, ALL, ALL, "take, restore and remove snapshots"),
    Permission.RESIZE: Rule(NONE, OWN, ALL, ALL, "resize jobs"),
    Permission.REBUILD: Rule(NONE, OWN, ALL, ALL, "rebuild jobs"),
    Permission.CHANGE_DATA: Rule(NONE, OWN, ALL, ALL, "add and remove datasets and caches"),
    Permission.REMOVE_TEMPLATE: Rule(NONE, OWN, ALL, ALL, "remove templates"),
    Permission.PUBLISH_IMAGE: Rule(NONE, NONE, ALL, ALL, "add, save, share and remove images"),
    Permission.MANAGE_MEMBERS: Rule(NONE, NONE, NONE, ALL, "add and remove members and viewers"),
    Permission.SET_LIMITS: Rule(NONE, NONE, NONE, ALL, "set members' limits"),
    Permission.RESERVE: Rule(NONE, NONE, NONE, ALL, "make and change standing reservations"),
    Permission.CLOSE_PROJECT: Rule(NONE, NONE, NONE, NONE, "close the project"),
    Permission.APPOINT: Rule(NONE, NONE, NONE, NONE, "appoint and dismiss managers"),
    Permission.CHANGE_TERMS: Rule(NONE, NONE, NONE, NONE, "change the project's share and quotas"),
}
