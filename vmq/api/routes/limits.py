"""A project's storage, and its users' limits."""

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.control.core import storage
from vmq.control.core.access import find_project
from vmq.model.views.limits import StorageView

router = APIRouter(tags=["projects and users"])


@router.get("/projects/{project}/storage")
def show_storage(call: ByUser, project: str) -> StorageView:
    with call.read() as tx:
        return storage.view(tx, find_project(tx, call.caller, project).name)
