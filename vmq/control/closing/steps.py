"""Closes a project in steps. Each removes some of what is left, so they can stop anywhere."""

from collections.abc import Sequence

from vmq.control.accounts import projects
from vmq.control.closing import jobs
from vmq.control.closing.kinds import all_kinds
from vmq.control.core.access import Caller, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.operations.checks import check_is_not_recovering
from vmq.model.roles import Permission
from vmq.model.views.closing import ClosingItem, ClosingOptions, ClosingView
from vmq.store.tables import Project

_MAX_NAMES = 10
_MAX_ROWS = 500
"""Of each kind, in one transaction."""


def preview(tx: Transaction, caller: Caller, name: str, options: ClosingOptions) -> ClosingView:
    project = _find(tx, caller, name).name
    return ClosingView(project=project, items=_left(tx, project, options))


def advance(
    tx: Transaction, caller: Caller, name: str, options: ClosingOptions
) -> tuple[ClosingView, Sequence[int]]:
    """Also return the jobs in zones, which the caller must destroy after the commit."""
    project = _find(tx, caller, name)
    check_is_not_recovering(tx)
    jobs.destroy_some(tx, caller, name)
    for kind in all_kinds(keep_users=options.keep_users):
        if kind.remove and (rows := kind.find(tx, name)[:_MAX_ROWS]):
            for row in rows:
                kind.remove(tx, name, row)
            names = ", ".join(map(kind.label, rows))
            tx.record("account", f"project {name} is closing; {kind.name} {names}: {kind.fate}")
            tx.wake_placement()
    tx.reconcile_jobs()
    if left := _left(tx, name, options):
        in_zones = jobs.to_destroy_in_zones(tx, name)
        obstacle = None if in_zones else jobs.obstacle(tx, name)
        return ClosingView(project=name, items=left, obstacle=obstacle), in_zones
    projects.remove(tx, project)
    jobs.put_away(tx, name)
    return ClosingView(project=name, closed=True), ()


def _find(tx: Transaction, caller: Caller, name: str) -> Project:
    project = find_project(tx, caller, name)
    caller.must(Permission.CLOSE_PROJECT, project.name)
    return project


def _left(tx: Transaction, project: str, options: ClosingOptions) -> tuple[ClosingItem, ...]:
    items = [
        ClosingItem(
            kind="jobs",
            count=jobs.count_left(tx, project),
            fate="destroyed, with their disks",
            names=tuple(jobs.names_left(tx, project, _MAX_NAMES)),
        )
    ]
    for kind in all_kinds(keep_users=options.keep_users):
        rows = kind.find(tx, project)
        names = tuple(sorted(set(map(kind.label, rows)))[:_MAX_NAMES])
        items.append(ClosingItem(kind=kind.name, count=len(rows), fate=kind.fate, names=names))
    return tuple(item for item in items if item.count)
