"""Single VMs. `vm` is a VM's name or id, or a job of one VM."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from vmq.api.calls import After, ByAdmin, ByUser
from vmq.api.long_poll import NoNews, Wait
from vmq.api.routes.data import NoArguments
from vmq.control.hosts.transfers import FILE_NAME
from vmq.control.jobs import vms, waking
from vmq.control.jobs.lookup import find_vm
from vmq.control.jobs.views import job_view, operation_view
from vmq.messaging.transfers import CONSOLE
from vmq.model.roles import Permission
from vmq.model.views.jobs import Display, OperationView, VmOfJob, Waking
from vmq.model.views.output import Chunk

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
async def read_logs(
    call: ByUser,
    vm: str,
    wait: Wait,
    stream: Annotated[str, Query(pattern=f"^{FILE_NAME.pattern}$")] = CONSOLE,
    offset: After = None,
) -> Response:
    """Up to 4 MiB. `Vmq-Length` is the whole length, and `Vmq-Final` says if more can come.

    With a timeout, answer when there is data past `offset`, none can come, or the time is up.
    """

    def look(must_answer: bool) -> Chunk | NoNews:
        handle = call.server.gateway.output(call.caller, vm)
        chunk, job = handle.read_logs(stream, offset or 0), handle.local_job
        if must_answer or chunk.data or chunk.is_final or job is None:
            return chunk
        return NoNews((job,), awaits_output=True)

    chunk = await wait.answer(look)
    headers = {
        "Vmq-Vm": chunk.vm,
        "Vmq-Length": str(chunk.length),
        "Vmq-Final": str(chunk.is_final).lower(),
    }
    return Response(chunk.data, headers=headers, media_type="application/octet-stream")


@router.post("/migrate", status_code=202)
def migrate(call: ByUser, vm: str, to: _OptionalText = None) -> OperationView:
    with call.vm(vm, write=True) as handle:
        return handle.migrate(to)


@router.post("/cancel-migration", status_code=202)
def cancel_migration(call: ByUser, vm: str) -> OperationView:
    with call.vm(vm, write=True) as handle:
        return handle.cancel_migration()


@router.post("/monitor", status_code=202)
def monitor(call: ByAdmin, vm: str, command: _Text) -> OperationView:
    with call.vm(vm, write=True) as handle:
        return handle.monitor(command)


@router.post("/cdrom", status_code=202)
def change_cdrom(call: ByUser, vm: str, image: _OptionalText = None) -> OperationView:
    with call.vm(vm, write=True) as handle:
        return handle.change_cdrom(image)


@router.post("/display", status_code=202)
def open_display(call: ByUser, vm: str) -> Display:
    with call.vm(vm, write=True) as handle:
        return handle.open_display()


@router.post("/wake")
def wake(call: ByUser, vm: str, body: NoArguments | None = None) -> Waking:
    """Queue a VM that was suspended for being idle. For one that runs, this counts as use."""
    with call.write() as tx:
        found = find_vm(tx, call.caller, vm)
        waking.wake(tx, call.caller, found)
        vm_id = found.id
    with call.read() as tx:
        return waking.describe(tx, find_vm(tx, call.caller, vm_id))


@router.post("/save-image", status_code=202)
def save_image(
    call: ByUser, vm: str, name: _Text, clean: Annotated[bool, Body(embed=True)] = True
) -> OperationView:
    """The operation's `result` has a line for each thing that the image was not cleaned of."""
    with call.write() as tx:
        found = find_vm(tx, call.caller, vm, Permission.PUBLISH_IMAGE)
        return operation_view(vms.save_image(tx, found, name, clean=clean), call.caller)
