"""Packs the fetched files of other jobs for a job that has --input. Only the API can reach them.

Guests wrote those files, so only what `--fetch` would write is passed on.
"""

import gzip
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sqlalchemy import select

from vmq.control.core.access import Caller, caller_of
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import arrays, attachments, jobs, results
from vmq.control.operations.kinds.clean_up import CleanUp
from vmq.model.commands import RESULTS
from vmq.model.data import INPUT_MARGIN_BYTES
from vmq.model.errors import Refused, TooLarge, VmqError
from vmq.model.names import vm_name
from vmq.model.results import Result
from vmq.model.states import State
from vmq.model.task_table import PENDING
from vmq.model.vms import Attachment, ImageRef, InputSource
from vmq.store import archives
from vmq.store.files import Files
from vmq.store.output import Output
from vmq.store.tables import Job, User, Vm

_GATE = "inputs"
_MAX_JOBS = 100
"""In one run."""


@dataclass(frozen=True, slots=True)
class Part:
    """What one VM has sent back, and where it goes."""

    vm: str
    name: str
    wanted: tuple[str, ...]
    folder: PurePosixPath


def pack_awaited(plane: ControlPlane, files: Files, output: Output) -> None:
    with plane.read() as tx:
        awaited = awaited_inputs(tx)
    limits = plane.settings.limits
    for job_id, attachment in awaited:
        outcome: ImageRef | VmqError
        try:
            with plane.read() as tx:
                parts = parts_of(tx, job_id, attachment)
            allowance = archives.Allowance(limits.input_mib, limits.files)
            outcome = files.store(_tar_of(output, parts, allowance))
        except (Refused, TooLarge) as problem:
            outcome = problem
        with plane.write() as tx:
            finish_packing(tx, job_id, attachment, outcome)


def awaited_inputs(tx: Transaction) -> list[tuple[int, Attachment]]:
    waiting = select(Job).filter_by(gate=_GATE).order_by(Job.id).limit(_MAX_JOBS)
    found = tx.session.scalars(waiting).all()
    return [(job.id, each) for job in found for each in attachments.unpacked_inputs(job)]


def parts_of(tx: Transaction, job_id: int, attachment: Attachment) -> list[Part]:
    job = tx.session.get_one(Job, job_id)
    position = None
    if attachment.is_per_task:
        position = tx.array_of(job).position_of(job.id)
    return [
        part
        for source in attachment.sources
        for part in _parts(tx, tx.once(_reader, source.reader or job.user), source, position)
    ]


def finish_packing(
    tx: Transaction, job_id: int, attachment: Attachment, outcome: ImageRef | VmqError
) -> None:
    job = tx.session.get_one(Job, job_id)
    if job.gate != _GATE:  # it was held or destroyed meanwhile
        return
    if isinstance(outcome, ImageRef):
        attachments.set_input(job, attachment, outcome)
        return
    jobs.set_stop_reason(job, f"its inputs cannot be packed: {outcome}")
    results.note_interruption(job, Result.LOST)
    if job.is_array:
        array = tx.array(job.id)
        arrays.set_tasks(tx, array, array.tasks.with_all([PENDING], Result.LOST))
    for vm in job.vms:
        CleanUp(State.FAILED, keep_disks=False).begin(tx, vm)


def _reader(tx: Transaction, name: str) -> Caller:
    user = tx.session.get(User, name)
    return caller_of(tx, user) if user else Caller(name, False, ())


def _parts(
    tx: Transaction, reader: Caller, source: InputSource, position: int | None
) -> Iterator[Part]:
    """A guest sends its status only after its files, so a VM without one gives nothing."""
    job = tx.session.get(Job, source.job)
    if job is None:  # a task that was cancelled before its turn
        return
    if not reader.sees_job(job):
        raise Refused(f"user {reader.name} may no longer read job {job.name}")
    ids = tx.array(job.id).task_ids if job.is_array else range(job.id, job.id + 1)
    if position is not None:
        ids = ids[position : position + 1]
    sent = (
        select(Vm.id, Vm.index, Job.name, Job.array_index)
        .join(Job)
        .where(Job.id.between(ids[0], ids[-1]), Vm.exit_status.is_not(None))
        .order_by(Job.id, Vm.index)
    )
    wanted = job.spec.command.results if job.spec.command else ()
    for vm, vm_index, job_name, task_index in tx.query(sent):
        name, folder = vm_name(job_name, vm_index, job.spec.count), PurePosixPath(source.path[1:])
        if job.is_array:
            folder /= str(task_index)
        yield Part(vm, name, wanted, folder / name if job.spec.count > 1 else folder)


def _tar_of(
    output: Output, parts: Sequence[Part], allowance: archives.Allowance
) -> Iterator[bytes]:
    yield bytes(INPUT_MARGIN_BYTES)
    for part in parts:
        try:
            yield from _blocks_of(output, part, allowance)
        except Refused as problem:
            raise Refused(f"what {part.name} sent back is refused: {problem}") from None
    yield bytes(INPUT_MARGIN_BYTES)


def _blocks_of(output: Output, part: Part, allowance: archives.Allowance) -> Iterator[bytes]:
    sent = io.BufferedReader(archives.BlockReader(output.blocks(part.vm, RESULTS)))
    if not sent.peek():
        raise Refused("it never arrived, or is no longer kept")
    wanted = set(map(PurePosixPath, part.wanted))

    def is_wanted(path: PurePosixPath) -> bool:
        return not wanted.isdisjoint((path, *path.parents))

    with gzip.open(sent) as tar:
        for entry in archives.read_tar(tar, allowance):
            header = entry.header
            has_target = not header.islnk() or is_wanted(PurePosixPath(header.linkname))
            if is_wanted(entry.path) and has_target and not header.issym():
                yield from entry.blocks(under=part.folder)
