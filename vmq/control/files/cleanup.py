"""Deletes from the store what nothing needs. Any number of APIs may do so at once.

The store is listed before the database is read. Whatever is in the list was stored after the row
that it needs was committed, so no clock decides whether it stays.
"""

import re
from dataclasses import dataclass, field
from itertools import product

from sqlalchemy import delete, select

from vmq.control.core.loading import AWAITS_STATUS, NOT_ENDED
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.files import checks
from vmq.control.files.staging import STAGING
from vmq.control.operations.registry import handler_of
from vmq.model.operations import OperationState
from vmq.model.units import HOUR_S
from vmq.model.vms import files_of
from vmq.store.file_leases import SURE_S
from vmq.store.files import image_key, is_file_key
from vmq.store.tables import (
    Array,
    Booking,
    Cache,
    Dataset,
    Folder,
    Image,
    Job,
    Operation,
    StagedUpload,
    Vm,
)

_MAX_DELETED = 1000
"""Of the files that are kept by content, in one run."""
STALLED_S = HOUR_S
_STAGED_KEY = re.compile(rf"{STAGING}[0-9a-f]{{32}}")


@dataclass
class _Progress:
    """For each unfinished upload without a row: how many parts it has had, and since when."""

    parts: dict[tuple[str, str], tuple[int, float]] = field(default_factory=dict)


def delete_unused_files(plane: ControlPlane) -> None:
    checks.require_own_store(plane)
    transfers, contents = plane.files.transfers(), plane.files.contents()
    with plane.read() as tx:
        pending = select(Operation.id).filter_by(state=OperationState.PENDING)
        operations = set(tx.session.scalars(pending))
        unused = contents - needed_files(tx) - plane.files.leases.leased(tx.session)
    plane.store.delete([key for key, number in transfers.items() if number not in operations])
    if unused:
        _delete_contents(plane, sorted(unused)[:_MAX_DELETED])


def delete_abandoned_uploads(plane: ControlPlane) -> None:
    """Also what an API left of its own upload when it died."""
    if (signer := plane.store.signer) is None:
        return
    checks.require_own_store(plane)
    staged, unfinished = [entry.key for entry in plane.store.entries(STAGING)], signer.uploads()
    with plane.read() as tx:
        rows = tx.session.scalars(select(StagedUpload)).all()
        progress, now = tx.shared(_Progress), tx.now
    expired = set()
    if any(row.expires_at <= now for row in rows):
        with plane.write() as tx:
            old = delete(StagedUpload).where(StagedUpload.expires_at <= tx.now)
            expired = {
                STAGING + name for name in tx.session.scalars(old.returning(StagedUpload.id))
            }
    wanted = {STAGING + row.id for row in rows} - expired
    plane.store.delete([key for key in staged if key not in wanted and _STAGED_KEY.fullmatch(key)])
    seen = {}
    for key, upload in unfinished:
        if key in expired:
            signer.abort(key, upload)
        elif key not in wanted and (_STAGED_KEY.fullmatch(key) or is_file_key(key)):
            # Not every store says when an upload began, and a large one may take hours.
            count = signer.count_parts(key, upload)
            last_count, since = progress.parts.get((key, upload), (count, now))
            seen[key, upload] = count, since if count == last_count else now
            if count == last_count and now - since >= STALLED_S:
                signer.abort(key, upload)
    progress.parts = seen


def delete_scratch_files(plane: ControlPlane) -> None:
    """A file may lie unchanged while it waits for other conversions, and then during its own."""
    longest_s = max(HOUR_S, 3 * plane.settings.limits.conversion_s)
    plane.files.scratch.delete_older(plane.clock() - longest_s)


def prune_output(plane: ControlPlane) -> None:
    checks.require_own_store(plane)
    with plane.read() as tx:
        in_use, now = set(tx.session.scalars(select(Booking.vm_id))), tx.now
    plane.output.prune(in_use, now - plane.settings.timing.history_s)


def needed_files(tx: Transaction) -> set[str]:
    operations = tx.session.scalars(select(Operation).filter_by(state=OperationState.PENDING)).all()
    refs = [image for operation in operations for image in handler_of(operation).images()]
    for named in (Folder.ref, Dataset.ref, Cache.ref):
        refs += tx.session.scalars(select(named))
    of_jobs = select(Job.image, Vm.cdrom, Job.attachments).join(Job.vms)
    of_arrays = select(Job.image, Array.cdrom, Job.attachments).join(Array.job)
    may_run = (NOT_ENDED, Job.disk_expires_at > 0, AWAITS_STATUS, Job.retry_until > tx.now)
    for query, is_open in product((of_jobs, of_arrays), may_run):
        for image, cdrom, attachments in tx.session.execute(query.where(is_open).distinct()):
            refs += filter(None, (image, cdrom, *files_of(attachments)))
    return {*tx.session.scalars(select(Image.sha256)), *(ref.sha256 for ref in refs)}


def _delete_contents(plane: ControlPlane, unused: list[str]) -> None:
    leases = plane.files.leases
    with plane.write() as tx:
        began_at, leased = tx.now, leases.begin_deleting(tx.session, set(unused) - needed_files(tx))
    for sha256 in leased:
        if plane.clock() - began_at < SURE_S:
            plane.store.delete([image_key(sha256)])
    leases.end_deleting(leased, began_at)
