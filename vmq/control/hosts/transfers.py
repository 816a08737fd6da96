"""What a host may fetch and store over HTTP: only what its orders and bookings name."""

import re
from collections.abc import Sequence

from sqlalchemy import exists, select

from vmq.control.catalog import claims, uploads
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.files import staging
from vmq.control.files.staging import Staged
from vmq.control.operations.kinds.save_image import note_upload
from vmq.control.operations.orders import pending_on
from vmq.control.operations.registry import handler_of
from vmq.messaging.orders import Action, SentFile
from vmq.messaging.transfers import Chunk, UploadInParts
from vmq.model.errors import Forbidden, Invalid, TooLarge
from vmq.model.operations import OperationState
from vmq.model.units import MIB, format_size
from vmq.model.vms import files_of
from vmq.store.files import Files, image_key, transfer_key
from vmq.store.receivers import Receiver, each_block
from vmq.store.tables import Booking, Operation, Vm

FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_EXPORTS = (Action.EXPORT, Action.EXPORT_READ_ONLY)


def key_of_image(tx: Transaction, host: str, sha256: str) -> str:
    for operation in pending_on(tx, host):
        vm, job = operation.vm, operation.vm.job
        named = (*handler_of(operation).images(), vm.cdrom, job.image, *files_of(job.attachments))
        if any(image and image.sha256 == sha256 for image in named):
            return image_key(sha256)
    raise Forbidden(f"no order of host {host} names that image")


def key_of_file(tx: Transaction, host: str, number: int, name: str) -> str:
    _ordered(tx, host, number, name, Action.IMPORT, Action.IMPORT_READ_ONLY)
    return transfer_key(number, name)


def begin_upload(
    plane: ControlPlane, host: str, number: int, name: str, size_bytes: int
) -> UploadInParts | None:
    action, project = _ordered_upload(plane, host, number, name)
    if action in _EXPORTS:
        return staging.begin(plane, staging.host(host), None, size_bytes, name)
    if size_bytes > (max_mib := plane.settings.limits.image_mib) * MIB:
        raise TooLarge(f"the file is larger than the limit of {format_size(max_mib)}")
    return staging.begin(plane, staging.host(host), project, size_bytes, "the image")


def store_file(
    plane: ControlPlane,
    files: Files,
    host: str,
    number: int,
    name: str,
    size_bytes: int = 0,
    staged: Staged | None = None,
) -> Receiver[SentFile]:
    """`staged` is where the blocks come from, if not from the request's body."""
    action, project = _ordered_upload(plane, host, number, name)
    if action in _EXPORTS and staged:
        size_bytes = yield from _stored_by_copying(plane, staged, transfer_key(number, name))
        return SentFile(name, size_bytes, staged.sha256)
    if action in _EXPORTS:
        with files.scratch.incoming() as incoming:
            yield from each_block(incoming.write)
            files.keep_transfer(received := incoming.finish(), number, name)
        return SentFile(name, received.size_bytes, received.sha256)
    with claims.claimed(plane, project, "the image") as claim:
        claim.hold(size_bytes)
        image = (yield from uploads.store(plane, files, claim)).ref
        with plane.write() as tx:
            note_upload(_ordered(tx, host, number, name, action), image)
    return SentFile(name, image.size_bytes, image.sha256)


def check_output(tx: Transaction, host: str, chunks: Sequence[Chunk]) -> None:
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


def _ordered(tx: Transaction, host: str, number: int, name: str, *actions: str) -> Operation:
    operation = tx.session.get(Operation, number)
    is_pending = operation is not None and operation.state is OperationState.PENDING
    if not (operation and is_pending and operation.host == host and operation.action in actions):
        raise Forbidden(f"host {host} has no order that concerns the files of operation {number}")
    if not FILE_NAME.fullmatch(name):
        raise Invalid(f"{name[:80]!r} is not the name of a VM's file")
    return operation


def _ordered_upload(plane: ControlPlane, host: str, number: int, name: str) -> tuple[str, str]:
    """Return the order's action, and the project of its job."""
    with plane.read() as tx:
        operation = _ordered(tx, host, number, name, *_EXPORTS, Action.SAVE_IMAGE)
        return operation.action, operation.vm.job.project


def _stored_by_copying(plane: ControlPlane, staged: Staged, key: str) -> Receiver[int]:
    """Return its size. The bytes are only counted, since the store has them."""
    sizes: list[int] = []
    yield from each_block(lambda block: sizes.append(len(block)))
    staging.keep_as(plane, staged, key)
    return sum(sizes)
