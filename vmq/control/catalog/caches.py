"""The projects' caches: making them from what guests have sent, listing them, and removing them."""

import gzip
import io
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select

from vmq.control.catalog import claims
from vmq.control.core import storage
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import attachments
from vmq.model.data import cache_stream
from vmq.model.errors import NotFound, Refused, TooLarge
from vmq.model.names import Ref
from vmq.model.roles import Permission
from vmq.model.units import MIB, to_datetime
from vmq.model.views.data import CacheView
from vmq.model.vms import ImageRef, cache_keys
from vmq.store.archives import BlockReader
from vmq.store.files import Files
from vmq.store.output import Output
from vmq.store.tables import Cache, CacheSave, Job


@dataclass(frozen=True)
class SentFolder:
    """A `CacheSave`, with where its folder is."""

    id: int
    project: str
    owner: str
    key: str
    job: int
    vms: tuple[str, ...]
    """The first VM's folder is the one that is saved."""
    stream: str

    @property
    def cache(self) -> dict[str, str]:
        """The primary key of its cache."""
        return {"project": self.project, "owner": self.owner, "key": self.key}


def list_caches(tx: Transaction, caller: Caller) -> list[CacheView]:
    visible = select(Cache).where(caller.sees_owned(Cache.project, Cache.owner))
    return [
        CacheView(
            key=cache.key,
            project=cache.project,
            owner=cache.owner or None,
            size_bytes=cache.ref.size_bytes,
            job=cache.job_id,
            saved_at=to_datetime(cache.saved_at),
            expires_at=to_datetime(cache.used_at + tx.settings.timing.cache_expiry_s),
        )
        for cache in tx.session.scalars(visible.order_by(Cache.key, Cache.project, Cache.owner))
    ]


def remove(tx: Transaction, caller: Caller, ref: str) -> None:
    """Without a user, a key means the caller's own cache, or else the project's."""
    project, owner, key = Ref.parse(ref)
    named = select(Cache).where(Cache.key == key, caller.sees_owned(Cache.project, Cache.owner))
    named = named.where(Cache.owner.in_(("", caller.name) if owner is None else (owner,)))
    in_order = tx.session.scalars(named.order_by(Cache.project, Cache.owner))
    found = list({c.project: c for c in in_order if project in (None, "", c.project)}.values())
    if not found:
        raise NotFound(f"there is no cache {ref[:80]!r}; see `vmq cache list`")
    if len(found) > 1:
        choices = " or ".join(str(Ref(cache.project, owner, key)) for cache in found[:3])
        raise Refused(f"several projects have a cache {key}; say {choices}")
    caller.must(Permission.CHANGE_DATA, found[0].project, found[0].owner or None)
    tx.session.delete(found[0])
    tx.record("catalog", f"cache {key} was removed")


def expire(plane: ControlPlane, files: Files) -> None:
    """Also those whose file is gone, as after a restore, since no job could start with one."""
    with plane.read() as tx:
        saved = set(tx.session.execute(select(Cache.ref, Cache.saved_at)))
    # Read in this order, a cache that is saved meanwhile is not taken for one without a file.
    contents = files.contents() if saved else set()
    missing = {(ref, saved_at) for ref, saved_at in saved if ref.sha256 not in contents}

    def expired(tx: Transaction) -> list[Cache]:
        oldest = tx.now - tx.settings.timing.cache_expiry_s
        found = tx.session.scalars(select(Cache))
        return [c for c in found if c.used_at < oldest or (c.ref, c.saved_at) in missing]

    with plane.read() as tx:
        if not expired(tx):
            return
    with plane.write() as tx:
        for cache in expired(tx):
            tx.session.delete(cache)


def save_sent_folders(plane: ControlPlane, files: Files, output: Output) -> None:
    """Of several for one key, only the latest that is whole is stored."""
    with plane.read() as tx:
        pending = sent_folders(tx)
    for sent in pending:
        saved, problems = None, {}
        for folder in reversed(sent):
            try:
                saved = folder, _store(plane, files, output, folder)
                break
            except (Refused, TooLarge) as problem:
                problems[folder.job] = str(problem)
        with plane.write() as tx:
            is_done = finish_saving(tx, sent, saved, problems)
        for folder in sent if is_done else ():
            for vm in folder.vms:
                output.discard(vm, folder.stream)


def sent_folders(tx: Transaction) -> list[list[SentFolder]]:
    """For each cache that has any, those that wait to be saved, oldest first."""
    by_cache = defaultdict(list)
    for save in tx.session.scalars(select(CacheSave).order_by(CacheSave.id)).all():
        job = tx.session.get_one(Job, save.job_id)
        vms = tuple(vm.id for vm in job.vms)
        stream = cache_stream(save.key, cache_keys(job.attachments or ()))
        folder = SentFolder(save.id, save.project, save.owner, save.key, job.id, vms, stream)
        by_cache[save.project, save.owner, save.key].append(folder)
    return list(by_cache.values())


def finish_saving(
    tx: Transaction,
    sent: Sequence[SentFolder],
    saved: tuple[SentFolder, ImageRef] | None,
    problems: dict[int, str],
) -> bool:
    """`sent` are for one cache, and `problems` say by job why some could not be stored.

    Nothing is done if another API has got there first, or the project has been removed.
    """
    last = sent[-1]
    waiting = select(CacheSave.id, CacheSave.job_id).filter_by(**last.cache)
    if not {(folder.id, folder.job) for folder in sent} <= set(tx.query(waiting)):
        return False
    tx.session.execute(delete(CacheSave).filter_by(**last.cache).where(CacheSave.id <= last.id))
    if saved and (full := _lack_of_room(tx, *saved)):
        problems = problems | {saved[0].job: full}
    elif saved:
        times = {"saved_at": tx.now, "used_at": tx.now}
        tx.session.merge(Cache(**last.cache, ref=saved[1], job_id=saved[0].job, **times))
    for job_id, problem in problems.items():
        job = tx.session.get_one(Job, job_id)
        tx.record("warning", f"job {job.name} did not save cache {last.key}: {problem}", job)
    attachments.wake_jobs_awaiting_caches(tx, last.project)
    return True


def _store(plane: ControlPlane, files: Files, output: Output, folder: SentFolder) -> ImageRef:
    with plane.read() as tx:
        old_bytes = _replaced_bytes(tx, folder)
    with claims.claimed(plane, folder.project, "it", frees_bytes=old_bytes) as claim:
        return files.store(claim.metered(_tar_of(output, folder)), plane.settings.limits.cache_mib)


def _replaced_bytes(tx: Transaction, folder: SentFolder) -> int:
    old = tx.session.scalar(select(Cache.ref).filter_by(**folder.cache))
    return old.size_bytes if old else 0


def _lack_of_room(tx: Transaction, folder: SentFolder, ref: ImageRef) -> str | None:
    project, limit = folder.project, tx.settings.limits.caches_per_project
    others = select(func.count()).where(Cache.project == project, Cache.key != folder.key)
    if tx.session.scalars(others.where(Cache.owner == folder.owner)).one() >= limit:
        holder = f"user {folder.owner}" if folder.owner else f"project {project}"
        return f"{holder} has {limit} caches, which is the limit; see `vmq cache remove`"
    return storage.refusal(tx, project, ref.size_bytes - _replaced_bytes(tx, folder), "it")


def _tar_of(output: Output, folder: SentFolder) -> Iterator[bytes]:
    """Only a guest of the same project or user unpacks it, so it need only be whole."""
    sent, size_bytes = BlockReader(output.blocks(folder.vms[0], folder.stream)), 0
    try:
        with gzip.open(io.BufferedReader(sent)) as tar:
            while block := tar.read(MIB):
                size_bytes += len(block)
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refused("its folder arrived damaged or cut short") from None
    if not size_bytes or size_bytes % tarfile.BLOCKSIZE:
        raise Refused("the guest could not pack its folder")
