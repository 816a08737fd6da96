"""Single VMs. `vm` is a VM's name or id, or a job of one VM."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from vmq.api.calls import After, ByAdmin, ByUser
from vmq.control.core.access import find_vm
from vmq.control.hosts.transfers import FILE_NAME
from vmq.control.jobs import vms
from vmq.control.jobs.views import job_view, operation_view
from vmq.messaging.transfers import CONSOLE
from vmq.model.states import DOWN
from vmq.model.units import MIB
from vmq.model.views.jobs import Display, OperationView, VmOfJob

router = APIRouter(prefix="/vms/{vm}", tags=["vms"])

_Text = Annotated[str, Body(embed=True)]
_OptionalText = Annotated[str | None, Body(embed=True)]


@router.get("")
def show_vm(call: ByUser, vm: str) -> VmOfJob:
    with call.read() as tx:
        found = find_vm(tx, call.caller, vm)
        job = job_view(tx, found.job)
        return VmOfJob(job.vms[found.index], job)


@router.get("/logs", response_class=Response)
def read_logs(
    call: ByUser,
    vm: str,
    stream: Annotated[str, Query(pattern=f"^{FILE_NAME.pattern}$")] = CONSOLE,
    offset: After = None,
) -> Response:
    """Up to 4 MiB. `Vmq-Length` is the whole length, and `Vmq-Final` says if more can come."""
    if remote := call.vm_in_zone(vm):
        chunk = remote.read_logs(stream, offset or 0)
        return _piece(chunk.vm, chunk.data, chunk.length, is_final=chunk.is_final)
    with call.read() as tx:
        found = find_vm(tx, call.caller, vm)
        vm_id, is_final = found.id, found.state in DOWN
    data, length = call.server.output.read(vm_id, stream, offset or 0, 4 * MIB)
    return _piece(vm_id, data, length, is_final=is_final)


def _piece(vm_id: str, data: bytes, length: int, *, is_final: bool) -> Response:
    headers = {"Vmq-Vm": vm_id, "Vmq-Length": str(length), "Vmq-Final": str(is_final).lower()}
    return Response(data, headers=headers, media_type="application/octet-stream")


@router.post("/migrate", status_code=202)
def migrate(call: ByUser, vm: str, to: _OptionalText = None) -> OperationView:
    if remote := call.vm_in_zone(vm):
        return remote.migrate(to)
    with call.write() as tx:
        return operation_view(vms.relocate(tx, find_vm(tx, call.caller, vm), to), call.caller)


@router.post("/cancel-migration", status_code=202)
def cancel_migration(call: ByUser, vm: str) -> OperationView:
    if remote := call.vm_in_zone(vm):
        return remote.cancel_migration()
    with call.write() as tx:
        return operation_view(vms.cancel_migration(tx, find_vm(tx, call.caller, vm)), call.caller)


@router.post("/monitor", status_code=202)
def monitor(call: ByAdmin, vm: str, command: _Text) -> OperationView:
    if remote := call.vm_in_zone(vm):
        return remote.monitor(command)
    with call.write() as tx:
        return operation_view(vms.monitor(tx, find_vm(tx, call.caller, vm), command), call.caller)


@router.post("/cdrom", status_code=202)
def change_cdrom(call: ByUser, vm: str, image: _OptionalText = None) -> OperationView:
    if remote := call.vm_in_zone(vm):
        return remote.change_cdrom(image)
    with call.write() as tx:
        operation = vms.change_cdrom(tx, find_vm(tx, call.caller, vm), image)
        return operation_view(operation, call.caller)


@router.post("/display", status_code=202)
def open_display(call: ByUser, vm: str) -> Display:
    if remote := call.vm_in_zone(vm):
        return remote.open_display()
    with call.write() as tx:
        operation, password = vms.open_display(tx, find_vm(tx, call.caller, vm))
        return Display(operation_view(operation, call.caller), password)


@router.post("/save-image", status_code=202)
def save_image(call: ByUser, vm: str, name: _Text) -> OperationView:
    with call.write() as tx:
        return operation_view(vms.save_image(tx, find_vm(tx, call.caller, vm), name), call.caller)
