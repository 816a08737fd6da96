"""Uploads that a host or a client sends straight to the store, by signed URLs.

The sender declares a size, and gets a URL for each part that takes just that part's size. It then
makes its usual request with the upload's id and checksum in place of the body. The API reads the
staged object in the body's stead, so no URL ever names the key under which a file counts.
"""

import hashlib
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from math import ceil
from typing import TypeVar

from sqlalchemy import delete, func, select, update

from vmq.control.catalog import datasets, folders, uploads
from vmq.control.core import storage
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.messaging.transfers import PlannedUpload, SignedRequest, UploadInParts, UploadKind
from vmq.model.errors import Busy, Invalid, NotFound, Refused, TooLarge, Unreachable
from vmq.model.units import MIB, MINUTE_S, format_bytes
from vmq.model.views.cluster import ImageOptions
from vmq.model.views.data import DatasetOptions
from vmq.store.objects import Signer
from vmq.store.receivers import Receiver, advance
from vmq.store.tables import StagedUpload, Upload

_T = TypeVar("_T")

STAGING = "staging/"
MAX_OPEN = 100
"""For each sender."""
_MIN_PART_BYTES = 16 * MIB
_MAX_PARTS = 10_000
_MAX_BYTES = 5 * 2**40
"""These two are S3's."""
_GRACE_S = 10 * MINUTE_S
"""How long an upload is kept after its last URL has expired."""
_RENEW_AFTER_S = MINUTE_S


@dataclass(frozen=True)
class Staged:
    """What a request gives in place of its body."""

    id: str
    sha256: str

    @property
    def key(self) -> str:
        return STAGING + self.id


def user(name: str) -> str:
    return f"user {name}"


def host(name: str) -> str:
    return f"host {name}"


def signer_of(plane: ControlPlane) -> Signer | None:
    """None if all bytes are to pass through the API."""
    return plane.store.signer if plane.settings.s3.signed_urls else None


def begin_for_user(
    plane: ControlPlane, caller: Caller, plan: PlannedUpload
) -> UploadInParts | None:
    """Give the refusal that the upload would get, if it is known before any of it is sent."""
    size_bytes = plan.size_bytes
    with plane.read() as tx:
        if plan.kind is UploadKind.IMAGE:
            image = ImageOptions(project=plan.project)
            project = uploads.check_new(tx, caller, plan.name, image, size_bytes)
        elif plan.kind is UploadKind.DATASET:
            dataset = DatasetOptions(
                project=plan.project, shared=plan.shared, size_bytes=size_bytes
            )
            project = datasets.check_new(tx, caller, plan.name, dataset)
        else:
            project = folders.check_new(tx, caller, plan.project, size_bytes)
    return begin(plane, user(caller.name), project, size_bytes, f"the {plan.kind}")


def begin(
    plane: ControlPlane, sender: str, project: str | None, size_bytes: int, what: str
) -> UploadInParts | None:
    """Its size counts against the quota of `project` from now on. None means: send a body."""
    if (signer := signer_of(plane)) is None or not size_bytes:
        return None
    if size_bytes > _MAX_BYTES:
        raise TooLarge(f"{what} is larger than S3's limit of {format_bytes(_MAX_BYTES)}")
    name = plane.random.randbytes(16).hex()
    id_in_store = signer.begin(STAGING + name)
    try:
        with plane.write() as tx:
            _check_count(tx, sender)
            storage.check(tx, project, size_bytes, what)
            row = {"id": name, "size_bytes": size_bytes, "expires_at": _expiry(tx)}
            tx.session.add(StagedUpload(**row, sender=sender, id_in_store=id_in_store))
            if project is not None:
                tx.session.add(Upload(**row, project=project))
    except (Busy, Refused):
        signer.abort(STAGING + name, id_in_store)
        raise
    return UploadInParts(name, _part_bytes(size_bytes))


def sign_part(plane: ControlPlane, sender: str, upload: str, number: int) -> SignedRequest:
    """It may be asked for again, as when the URL has expired."""
    found = _renewed(plane, sender, upload)
    part_bytes = _part_bytes(found.size_bytes)
    if not 1 <= number <= (count := ceil(found.size_bytes / part_bytes)):
        raise Invalid(f"the upload has the parts 1 to {count}")
    size_bytes = min(part_bytes, found.size_bytes - (number - 1) * part_bytes)
    return _signer(plane).sign_part(STAGING + upload, found.id_in_store, number, size_bytes)


def instead_of_body(
    plane: ControlPlane, sender: str, staged: Staged | None, receiver: Receiver[_T]
) -> Receiver[_T]:
    """Give the receiver the staged object, if there is one, and its end only if it is whole.

    Each block is a step of its own, so that a large file holds up no other request.
    If a server is away, the upload stays, so that the request can be made again.
    """
    if staged is None:
        return (yield from receiver)
    # Before the next step, the request may have to wait for other conversions.
    found = _renewed(plane, sender, staged.id, plane.settings.limits.conversion_s)
    if (yield):
        raise Invalid("a request that names an upload has no body")
    try:
        _signer(plane).complete(staged.key, found.id_in_store)
        with plane.write() as tx:  # the receiver claims the room itself
            tx.session.execute(delete(Upload).filter_by(id=staged.id))
        with closing(receiver), closing(_verified(plane, found, staged)) as blocks:
            finished = advance(receiver, None)
            while finished is None:
                yield
                finished = advance(receiver, next(blocks, b""))
    except Unreachable:
        raise
    except Exception:
        _drop(plane, found)
        raise
    _drop(plane, found)
    return finished.result


def keep_as(plane: ControlPlane, staged: Staged, key: str) -> None:
    """For a receiver that has been given the end, and wants the object as it is."""
    _signer(plane).copy(staged.key, key)


def cancel(plane: ControlPlane, sender: str, upload: str) -> None:
    with plane.read() as tx:
        found = _find(tx, sender, upload)
    _drop(plane, found)


def _verified(
    plane: ControlPlane, found: StagedUpload, staged: Staged
) -> Generator[bytes, None, None]:
    if (size_bytes := plane.store.size(staged.key) or 0) != found.size_bytes:
        raise Refused(
            f"the upload has {size_bytes} bytes, and not {found.size_bytes}; send it again"
        )
    checksum, renewed_at = hashlib.sha256(), plane.clock()
    for block in plane.store.read(staged.key):
        checksum.update(block)
        yield block
        if plane.clock() - renewed_at > _RENEW_AFTER_S:
            _renewed(plane, found.sender, found.id)
            renewed_at = plane.clock()
    if checksum.hexdigest() != staged.sha256:
        raise Refused("the upload arrived damaged: its checksum is wrong; send it again")


def _renewed(plane: ControlPlane, sender: str, upload: str, more_s: float = 0) -> StagedUpload:
    with plane.read() as tx:
        found = _find(tx, sender, upload)
        if _expiry(tx) + more_s - found.expires_at < _RENEW_AFTER_S:
            return found
    with plane.write() as tx:
        _find(tx, sender, upload)
        until = _expiry(tx) + more_s
        for table in (StagedUpload, Upload):
            tx.session.execute(update(table).filter_by(id=upload).values(expires_at=until))
    return found


def _find(tx: Transaction, sender: str, upload: str) -> StagedUpload:
    found = tx.session.get(StagedUpload, upload)
    if found is None or found.sender != sender or found.expires_at <= tx.now:
        raise NotFound(
            "the upload is over: it was finished, cancelled, or left for too long; "
            "unless it has taken effect, send it again"
        )
    return found


def _drop(plane: ControlPlane, found: StagedUpload) -> None:
    with suppress(Unreachable):  # or else the clean-up takes it
        with plane.write() as tx:
            for table in (StagedUpload, Upload):
                tx.session.execute(delete(table).filter_by(id=found.id))
        _signer(plane).abort(STAGING + found.id, found.id_in_store)
        plane.store.delete([STAGING + found.id])


def _check_count(tx: Transaction, sender: str) -> None:
    is_open = (StagedUpload.sender == sender, StagedUpload.expires_at > tx.now)
    if tx.session.scalars(select(func.count()).where(*is_open)).one() >= MAX_OPEN:
        raise Busy(f"{sender} has {MAX_OPEN} uploads under way, which is the limit; try later")


def _signer(plane: ControlPlane) -> Signer:
    if plane.store.signer is None:
        raise Refused("this API's store is a folder, unlike that of the API that began the upload")
    return plane.store.signer


def _expiry(tx: Transaction) -> float:
    return tx.now + tx.settings.s3.url_lifetime_s + _GRACE_S


def _part_bytes(size_bytes: int) -> int:
    return max(_MIN_PART_BYTES, ceil(size_bytes / _MAX_PARTS / MIB) * MIB)
