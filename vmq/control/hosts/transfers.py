"""What a host may fetch and store over HTTP: only what its orders and bookings name."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from sqlalchemy import exists, select

from vmq.control.catalog import claims, uploads
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.operations.kinds.save_image import note_upload
from vmq.control.operations.orders import pending_on
from vmq.control.operations.registry import handler_of
from vmq.messaging.orders import Action, SentFile
from vmq.messaging.transfers import Chunk
from vmq.model.errors import Forbidden, Invalid, NotFound
from vmq.model.operations import OperationState
from vmq.model.vms import files_of
from vmq.store.files import Files
from vmq.store.output import Output
from vmq.store.receivers import Receiver, each_block
from vmq.store.tables import Array, Booking, Cache, Dataset, Folder, Image, Job, Operation, Vm

FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_EXPORTS = (Action.EXPORT, Action.EXPORT_READ_ONLY)


def image_path(tx: Transaction, files: Files, host: str, sha256: str) -> Path:
    for operation in pending_on(tx, host):
        vm, job = operation.vm, operation.vm.job
        named = (*handler_of(operation).images(), vm.cdrom, job.image, *files_of(job.attachments))
        if any(image and image.sha256 == sha256 for image in named):
            return _existing(files.image(sha256))
    raise Forbidden(f"no order of host {host} names that image")


def file_path(tx: Transaction, files: Files, host: str, number: int, name: str) -> Path:
    _ordered(tx, host, number, name, Action.IMPORT, Action.IMPORT_READ_ONLY)
    return _existing(files.transfer(number, name))


def store_file(
    plane: ControlPlane,
    files: Files,
    host: str,
    number: int,
    name: str,
    size_bytes: int = 0,
) -> Receiver[SentFile]:
    with plane.read() as tx:
        operation = _ordered(tx, host, number, name, *_EXPORTS, Action.SAVE_IMAGE)
        action, project = operation.action, operation.vm.job.project
    if action in _EXPORTS:
        with files.incoming() as incoming:
            yield from each_block(incoming.write)
            files.keep(received := incoming.finish(), files.transfer(number, name))
        return SentFile(name, received.size_bytes, received.sha256)
    with claims.claimed(plane, project, "the image") as claim:
        claim.hold(size_bytes)
        image = (yield from uploads.store(plane, files, claim)).ref
        with plane.write() as tx:
            note_upload(_ordered(tx, host, number, name, action), image)
    return SentFile(name, image.size_bytes, image.sha256)


def store_output(tx: Transaction, output: Output, host: str, chunks: Sequence[Chunk]) -> list[int]:
    """A VM's last lines may arrive after it has left, so any host that it was on may send them."""
    vms = {chunk.vm for chunk in chunks}
    was_there = (
        (Vm.host == host)
        | exists().where(Booking.vm_id == Vm.id, Booking.host == host)
        | exists().where(
            Operation.vm_id == Vm.id, (Operation.host == host) | (Operation.source == host)
        )
    )
    if vms - set(tx.session.scalars(select(Vm.id).where(Vm.id.in_(vms), was_there))):
        raise Forbidden(f"host {host} sent the output of a VM that was never there")
    for chunk in chunks:
        if not FILE_NAME.fullmatch(chunk.stream) or min(chunk.number, chunk.part, chunk.offset) < 0:
            raise Invalid("a chunk has a malformed stream or position")
    return [output.add(chunk) for chunk in chunks]


def sweep_files(tx: Transaction, files: Files) -> None:
    operations = tx.session.scalars(select(Operation).filter_by(state=OperationState.PENDING)).all()
    refs = [image for operation in operations for image in handler_of(operation).images()]
    for named in (Folder.ref, Dataset.ref, Cache.ref):
        refs += tx.session.scalars(select(named))
    of_jobs = select(Job.image, Vm.cdrom, Job.attachments).join(Job.vms)
    of_arrays = select(Job.image, Array.cdrom, Job.attachments).join(Array.job)
    may_run = (NOT_ENDED, Job.disk_expires_at > 0, Job.status_due_at > 0, Job.retry_until > tx.now)
    for query, is_open in product((of_jobs, of_arrays), may_run):
        for image, cdrom, attachments in tx.session.execute(query.where(is_open).distinct()):
            refs += filter(None, (image, cdrom, *files_of(attachments)))
    images = {*tx.session.scalars(select(Image.sha256)), *(ref.sha256 for ref in refs)}
    files.sweep(images, {operation.id for operation in operations}, tx.now)


def prune_output(tx: Transaction, output: Output) -> None:
    in_use = set(tx.session.scalars(select(Booking.vm_id)))
    output.prune(in_use, tx.now - tx.settings.timing.history_s)


def _ordered(tx: Transaction, host: str, number: int, name: str, *actions: str) -> Operation:
    operation = tx.session.get(Operation, number)
    is_pending = operation is not None and operation.state is OperationState.PENDING
    if not (operation and is_pending and operation.host == host and operation.action in actions):
        raise Forbidden(f"host {host} has no order that concerns the files of operation {number}")
    if not FILE_NAME.fullmatch(name):
        raise Invalid(f"{name[:80]!r} is not the name of a VM's file")
    return operation


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise NotFound(f"the file {path.name} is missing from the API's data_dir")
    return path
