"""A project's storage, and its users' limits."""

from typing import Any

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.api.routes.data import NoArguments
from vmq.control.accounts import limits
from vmq.control.core import storage
from vmq.control.core.access import find_project
from vmq.model.views.limits import LimitsView, StorageView

router = APIRouter(tags=["projects and users"])


@router.get("/projects/{project}/storage")
def show_storage(call: ByUser, project: str) -> StorageView:
    with call.read() as tx:
        return storage.view(tx, find_project(tx, call.caller, project).name)


@router.get("/projects/{project}/limits")
def list_limits(call: ByUser, project: str) -> list[LimitsView]:
    with call.read() as tx:
        return limits.list_limits(tx, call.caller, project)


@router.patch("/projects/{project}/limits/{user}")
def change_limits(call: ByUser, project: str, user: str, changes: dict[str, Any]) -> LimitsView:
    """Only the limits that are given change. Null lifts one."""
    with call.write() as tx:
        return limits.change(tx, call.caller, project, user, changes)


@router.delete("/projects/{project}/limits/{user}")
def reset_limits(call: ByUser, project: str, user: str, _: NoArguments | None = None) -> LimitsView:
    """Give the user the project's limits for each user again."""
    with call.write() as tx:
        return limits.reset(tx, call.caller, project, user)
