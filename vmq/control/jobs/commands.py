"""Jobs that run a command: what they are given, and what their guests say of it."""

import re
from collections.abc import Iterable

from sqlalchemy import select

from vmq.control.catalog import folders, images
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import causes, jobs, results
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.messaging.transfers import Chunk
from vmq.model.commands import STATUS, Command
from vmq.model.errors import NotFound, Refused
from vmq.model.results import Result
from vmq.model.states import ALIVE, State
from vmq.model.units import format_span
from vmq.store.output import Output
from vmq.store.tables import Folder, Image, Job, Vm

_EXIT = re.compile(rb"^exit (\d{1,3})\n", re.MULTILINE)
_MAX_STATUS_BYTES = 4096


def prepare(
    tx: Transaction, caller: Caller, command: Command, image: Image, vms: Iterable[Vm]
) -> None:
    if image.sha256 == images.tick(tx).sha256:
        raise Refused(
            f"image {image.name} cannot run commands; use one that has cloud-init", field="image"
        )
    folder = None if command.folder is None else tx.session.get(Folder, command.folder)
    if command.folder is not None and (folder is None or folder.user != caller.name):
        raise NotFound("the folder for the command is unknown or has expired; send it again")
    if folder:
        folders.count_again(tx, folder)
    for vm in vms:
        vm.awaits_command, vm.cdrom = True, folder.ref if folder else None


def jobs_that_wrote(tx: Transaction, chunks: Iterable[Chunk]) -> set[int]:
    vms = {chunk.vm for chunk in chunks}
    return set(tx.session.scalars(select(Vm.job_id).where(Vm.id.in_(vms)))) if vms else set()


def note_status(plane: ControlPlane, output: Output, chunks: Iterable[Chunk]) -> None:
    """Read the status streams that these chunks have just added to."""
    vms = {chunk.vm for chunk in chunks if chunk.stream == STATUS}
    if not vms:
        return
    written = output.beginnings(vms, STATUS, _MAX_STATUS_BYTES)
    with plane.write() as tx:
        for vm in tx.session.scalars(select(Vm).where(Vm.id.in_(vms))).all():
            apply_status(tx, vm, written[vm.id])


def apply_status(tx: Transaction, vm: Vm, written: bytes) -> None:
    """`written` is all of the VM's status stream. Another API may have read more of it since."""
    if len(written) < (vm.status_bytes or 0):
        return
    vm.awaits_command, vm.status_bytes = False, len(written)
    statuses = _EXIT.findall(written.rpartition(b"started\n")[2])
    status = int(statuses[-1]) if statuses else None
    if status != vm.exit_status:
        _note_exit(tx, vm, status)


def fail_unanswered(tx: Transaction) -> None:
    """End the jobs whose guests never took their command. Only the API gets their answers."""
    unanswered = select(Vm.job_id).where(Vm.awaits_command, Vm.state == State.RUNNING)
    for job in tx.session.scalars(select(Job).where(Job.id.in_(unanswered))).all():
        command = job.spec.command if job.state is State.RUNNING else None
        if command is None or job.time_used_s(tx.now) < command.boot_timeout_s:
            continue
        if tx.now < (job.first_started_at or 0) + command.boot_timeout_s:
            continue  # some of its time went into building its template
        late = f"did not take the command within {format_span(command.boot_timeout_s)}"
        jobs.set_stop_reason(job, f"image {job.spec.image} {late}; {_likely_cause(job)}")
        results.note_interruption(job, Result.LOST)
        keep = bool(job.spec.keep)
        for vm in job.vms:
            vm.awaits_command = False
            if vm.state in ALIVE:
                CleanUp(State.STOPPED if keep else State.FAILED, keep_disks=keep).begin(tx, vm)


def _likely_cause(job: Job) -> str:
    if hint := causes.boot_hint(job):
        return hint
    cause = "it needs cloud-init with NoCloud and virtio serial ports, or a longer --boot-timeout"
    if job.user_data:
        cause = (
            "the packages and updates that its user data installs count towards that, so give a "
            "longer --boot-timeout, unless the image lacks cloud-init or virtio serial ports"
        )
    return f"{cause}; see `vmq logs {job.id} --console`"


def _note_exit(tx: Transaction, vm: Vm, status: int | None) -> None:
    vm.exit_status = status
    if status is not None:
        message = f"the command in {vm.name} exited with status {status}"
        tx.record("command", message, vm.job, vm=vm.name, host=vm.host)
