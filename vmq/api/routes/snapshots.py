"""Snapshots, rebuilding and resizing. Nothing here asks again before it discards a disk."""

from dataclasses import dataclass
from typing import ClassVar

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.api.routes.data import NoArguments
from vmq.control.jobs import resizing, snapshots
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.control.jobs.views import job_view, operation_view, ticket
from vmq.model.resizing import NewSize
from vmq.model.roles import Permission
from vmq.model.views.jobs import JobView, OperationView, Ticket
from vmq.model.views.snapshots import SnapshotView

router = APIRouter(tags=["snapshots"])


@dataclass(frozen=True)
class NewSnapshot:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    name: str


@router.get("/vms/{vm}/snapshots")
def list_snapshots(call: ByUser, vm: str) -> list[SnapshotView]:
    with call.read() as tx:
        return snapshots.list_snapshots(find_vm(tx, call.caller, vm))


@router.post("/vms/{vm}/snapshots", status_code=202)
def add_snapshot(call: ByUser, vm: str, new: NewSnapshot) -> OperationView:
    """The operation fails if, once the disks are measured, there is no room or quota for it."""
    with call.write() as tx:
        found = find_vm(tx, call.caller, vm, Permission.SNAPSHOT)
        return operation_view(snapshots.add(tx, call.caller, found, new.name), call.caller)


@router.post("/vms/{vm}/snapshots/{snapshot}/restore", status_code=202)
def restore_snapshot(
    call: ByUser, vm: str, snapshot: str, _: NoArguments | None = None
) -> OperationView:
    """A guest that is in memory is forced off, and starts again once the operation is over."""
    with call.write() as tx:
        found = find_vm(tx, call.caller, vm, Permission.SNAPSHOT)
        return operation_view(snapshots.restore(tx, found, snapshot), call.caller)


@router.delete("/vms/{vm}/snapshots/{snapshot}", status_code=202)
def remove_snapshot(
    call: ByUser, vm: str, snapshot: str, _: NoArguments | None = None
) -> OperationView:
    with call.write() as tx:
        found = find_vm(tx, call.caller, vm, Permission.SNAPSHOT)
        return operation_view(snapshots.remove(tx, found, snapshot), call.caller)


@router.post("/jobs/{job}/rebuild", status_code=202)
def rebuild_job(call: ByUser, job: str, _: NoArguments | None = None) -> Ticket:
    with call.write() as tx:
        found = find_job(tx, call.caller, job, Permission.REBUILD)
        return ticket(tx, call.caller, found, snapshots.rebuild(tx, found))


@router.post("/jobs/{job}/resize")
def resize_job(call: ByUser, job: str, size: NewSize) -> JobView:
    with call.write() as tx:
        found = find_job(tx, call.caller, job, Permission.RESIZE)
        resizing.resize(tx, call.caller, found, size)
        return job_view(tx, found)
