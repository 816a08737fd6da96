"""What a project has beside its jobs, and what becomes of each kind when it closes.

A new kind of thing that belongs to a project needs one more entry in `KINDS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, select

from vmq.control.accounts import users
from vmq.control.catalog import templates
from vmq.control.core.transaction import Transaction
from vmq.control.placement import standing
from vmq.model.names import Ref
from vmq.store.tables import (
    Cache,
    Dataset,
    Folder,
    Host,
    Image,
    Job,
    Network,
    Reservation,
    Template,
    User,
    Vm,
)

_Find = Callable[[Transaction, str], Sequence[Any]]


@dataclass(frozen=True)
class Kind:
    name: str
    fate: str
    """What becomes of them, in a few words."""
    find: _Find
    """Given the project's name. It no longer finds what has been removed."""
    remove: Callable[[Transaction, str, Any], None] | None
    """None for what goes with its job."""
    label: Callable[[Any], str] = attrgetter("name")


def _rows(table: Any, *which: ColumnElement[bool]) -> _Find:
    def find(tx: Transaction, project: str) -> Sequence[Any]:
        return tx.session.scalars(select(table).where(table.project == project, *which)).all()

    return find


def _naming(table: Any, test: Callable[[Any], bool] = lambda _: True) -> _Find:
    """The rows whose `projects` include it."""

    def find(tx: Transaction, project: str) -> Sequence[Any]:
        names = tx.session.execute(select(table.name, table.projects))
        naming = [name for name, projects in names if project in (projects or ())]
        rows = tx.session.scalars(select(table).where(table.name.in_(naming)))
        return list(filter(test, rows))

    return find


def _snapshot_names(tx: Transaction, project: str) -> list[str]:
    with_disks = select(Vm).join(Vm.job).where(Job.project == project, Vm.bookings.any())
    vms = tx.session.scalars(with_disks.where(Vm.snapshots.is_not(None)))
    return [snapshot.name for vm in vms for snapshot in vm.snapshots or ()]


def _has_no_other(row: Host | Network) -> bool:
    return len(row.projects or ()) == 1


def _has_others(row: Host | Network) -> bool:
    return not _has_no_other(row)


def _belongs_elsewhere(user: User) -> bool:
    return user.admin or len(user.projects) > 1


def _owned(row: Dataset | Cache, name: str) -> str:
    return str(Ref(None, row.owner or None, name))


def _delete(tx: Transaction, _: str, row: object) -> None:
    tx.session.delete(row)


def _disown(tx: Transaction, _: str, image: Image) -> None:
    image.project = None


def _strike(tx: Transaction, project: str, row: Host | Network) -> None:
    row.projects = tuple(other for other in row.projects or () if other != project)


def _remove_reservation(tx: Transaction, _: str, reservation: Reservation) -> None:
    standing.remove(tx, reservation)


def _discard_template(tx: Transaction, _: str, template: Template) -> None:
    templates.discard(tx, template)


def _leave(tx: Transaction, project: str, user: User) -> None:
    users.leave(tx, user, project)


def _remove_user(tx: Transaction, _: str, user: User) -> None:
    users.remove(tx, user)


_GO = "removed"
KINDS = (
    Kind("snapshots", "removed with their VMs' disks", _snapshot_names, None, str),
    Kind("standing reservations", _GO, standing.of_project, _remove_reservation),
    Kind("images", _GO, _rows(Image, ~Image.shared), _delete),
    Kind(
        "shared images",
        "kept, in no project",
        _rows(Image, Image.shared.is_(True)),
        _disown,
    ),
    Kind("datasets", _GO, _rows(Dataset), _delete, lambda row: _owned(row, row.name)),
    Kind("caches", _GO, _rows(Cache), _delete, lambda row: _owned(row, row.key)),
    Kind("templates", _GO, _rows(Template), _discard_template, attrgetter("id")),
    Kind("folders", _GO, _rows(Folder), _delete, lambda folder: f"of {folder.user}"),
    Kind("networks", _GO, _naming(Network, _has_no_other), _delete),
    Kind("shared networks", "kept for other projects", _naming(Network, _has_others), _strike),
    Kind("hosts", "opened to every project", _naming(Host, _has_no_other), _strike),
    Kind("shared hosts", "kept for other projects", _naming(Host, _has_others), _strike),
)
_LEAVE = "removed from it; their accounts stay"
_USERS_KEPT = (Kind("members", _LEAVE, _naming(User), _leave),)
_USERS_REMOVED = (
    Kind(
        "users",
        "removed, as they have no other project",
        _naming(User, lambda user: not _belongs_elsewhere(user)),
        _remove_user,
    ),
    Kind("members", _LEAVE, _naming(User, _belongs_elsewhere), _leave),
)


def all_kinds(*, keep_users: bool) -> Sequence[Kind]:
    return (*KINDS, *(_USERS_KEPT if keep_users else _USERS_REMOVED))
