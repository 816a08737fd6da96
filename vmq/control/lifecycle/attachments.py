"""Keeps a job's attachments in step with its life.

A dataset is fixed when the job is submitted, its inputs when its dependencies are met, and a cache
when its guests are built.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, select, update

from vmq.control.core.access import namespace
from vmq.control.core.transaction import Transaction
from vmq.model.data import DataKind
from vmq.model.vms import Attachment, ImageRef, cache_keys
from vmq.store.tables import Cache, CacheSave, Job

_BEING_SAVED = select(CacheSave.key).filter_by(project=bindparam("of"), owner=bindparam("whose"))
_OF_THE_JOB = (
    Cache.project == bindparam("of"),
    Cache.owner == bindparam("whose"),
    Cache.key.in_(bindparam("keys", expanding=True)),
)
_CACHES = select(Cache.key, Cache.ref).where(*_OF_THE_JOB)
_NOTE_USE = update(Cache).where(*_OF_THE_JOB)


def unpacked_inputs(job: Job) -> Sequence[Attachment]:
    """Those that the API has yet to make. An array leaves to each task what is that task's own."""
    return [
        each
        for each in job.attachments or ()
        if each.kind is DataKind.INPUT and each.file is None
        if not (job.is_array and each.is_per_task)
    ]


def set_input(job: Job, packed: Attachment, file: ImageRef) -> None:
    attachments = job.attachments or ()
    job.attachments = tuple(replace(a, file=file) if a == packed else a for a in attachments)


def input_reason(job: Job) -> str | None:
    return "its inputs are being packed" if unpacked_inputs(job) else None


def cache_reason(tx: Transaction, job: Job) -> str | None:
    """So that a job that follows another gets what that one has saved."""
    if keys := cache_keys(job.attachments or ()):
        for (key,) in tx.query(_BEING_SAVED, of=job.project, whose=_owner(tx, job)):
            if key in keys:
                return f"its cache {key} is being saved"
    return None


def wake_jobs_awaiting_caches(tx: Transaction, project: str) -> None:
    waiting = select(Job).filter_by(gate="cache", project=project).order_by(Job.id)
    for job in tx.session.scalars(waiting).all():
        tx.changed_jobs.add(job)


def take_latest_caches(tx: Transaction, job: Job) -> None:
    """For a job none of whose guests has been built."""
    if not (keys := cache_keys(attachments := job.attachments or ())):
        return
    which = {"of": job.project, "whose": _owner(tx, job), "keys": keys}
    latest = dict(tx.query(_CACHES, **which))
    tx.session.connection().execute(_NOTE_USE, which | {"used_at": tx.now})
    job.attachments = tuple(
        replace(each, file=latest.get(each.name)) if each.kind is DataKind.CACHE else each
        for each in attachments
    )


def note_success(tx: Transaction, job: Job) -> None:
    for key in cache_keys(job.attachments or ()) if job.vms else ():
        tx.session.add(
            CacheSave(project=job.project, owner=_owner(tx, job), key=key, job_id=job.id)
        )


def _owner(tx: Transaction, job: Job) -> str:
    """Of its caches."""
    return namespace(tx, job.project, job.user)
