"""`vmq storage move`: copies a `data_dir` into a bucket, and reads each file back to check it.

It deletes nothing. A journal in `data_dir` lists what has been checked, so that another run, after
an interruption or after the cluster has been stopped, has only the rest to do.
"""

import hashlib
import math
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import DatabaseError, NoResultFound

from vmq.control.files import checks
from vmq.model.errors import NotFound, Refused
from vmq.model.units import MIB
from vmq.settings.control import ControlSettings
from vmq.store.database import Database
from vmq.store.files import IMAGES, TRANSFERS
from vmq.store.objects import Entry, Store
from vmq.store.objects.folder import FolderStore
from vmq.store.objects.opening import open_store
from vmq.store.output import OUTPUT
from vmq.store.tables import Cluster

_AT_ONCE = 8
_BATCH = 256
_PIECE_BYTES = 4 * MIB


@dataclass
class Moved:
    store: str
    files: int = 0
    size_bytes: int = 0
    """These two count what this run has copied."""
    there_before: int = 0
    problems: list[str] = field(default_factory=list)


def move(settings: ControlSettings, folder: Path, on_progress: Callable[[int, int], None]) -> Moved:
    """`on_progress` is given how many bytes are done, and how many there are."""
    if not settings.s3.is_on:
        raise Refused("the settings name no bucket to move to; add the table [s3] first")
    if not any((folder / prefix).is_dir() for prefix in (IMAGES, OUTPUT)):
        raise Refused(f"{folder} has no folder images or output; name the old data_dir with --from")
    source, target = FolderStore(folder), open_store(settings)
    marker = _claim(settings, target)
    journal = folder / f"moved-to-{marker.id}.txt"
    checked = set(journal.read_text(errors="replace").splitlines()) if journal.exists() else set()
    entries = [entry for prefix in (IMAGES, TRANSFERS, OUTPUT) for entry in source.entries(prefix)]
    moved = Moved(target.name)
    done_bytes, all_bytes = 0, sum(entry.size_bytes for entry in entries)

    def move_one(entry: Entry) -> bool | str:
        """Whether it was copied, or else what is wrong with it."""
        if _line(entry) in checked and _size(target, entry.key) >= entry.size_bytes:
            return False
        try:
            (_copy_segment if entry.key.startswith(OUTPUT) else _copy)(source, target, entry)
        except (NotFound, Refused, OSError) as error:
            # A cluster that still runs on the folder may have deleted it.
            return source.size(entry.key) is not None and f"{entry.key}: {error}"
        return True

    with journal.open("a", buffering=1) as lines:
        lines.write("\n")  # in case the last run was cut off within a line
        for entry, outcome in _in_threads(move_one, entries):
            if isinstance(outcome, str):
                moved.problems.append(outcome)
            elif outcome:
                lines.write(f"{_line(entry)}\n")
                moved.files, moved.size_bytes = moved.files + 1, moved.size_bytes + entry.size_bytes
            else:
                moved.there_before += 1
            on_progress(done_bytes := done_bytes + entry.size_bytes, all_bytes)
    return moved


def _claim(settings: ControlSettings, target: Store) -> checks.Marker:
    """The database is not migrated, since an older vmq may still be using it."""
    with closing(Database(settings.database_url.get_secret_value())) as database:
        try:
            with database.reading() as session:
                cluster = session.scalars(select(Cluster.id)).one()
        except (DatabaseError, NoResultFound):
            raise Refused(f"the database {database.engine.url} holds no cluster") from None
    checks.require_cluster(target, marker := checks.read_marker(target), cluster)
    return marker or checks.write_marker(target, checks.Marker(secrets.token_hex(16), cluster))


def _copy(source: FolderStore, target: Store, entry: Entry) -> None:
    sha256 = _digest(source.read(entry.key))
    if entry.key.startswith(IMAGES) and entry.key != IMAGES + sha256:
        raise Refused("its checksum is not its name, so it is damaged; delete it, and add it again")
    target.put(entry.key, source.path(entry.key))
    if _digest(target.read(entry.key)) != sha256:
        target.delete([entry.key])
        raise Refused("the store gave back other bytes")


def _copy_segment(source: FolderStore, target: Store, entry: Entry) -> None:
    prefix, name = _split(entry.key)
    there_bytes = _size(target, entry.key)
    for start in range(0, entry.size_bytes, _PIECE_BYTES):
        end = min(start + _PIECE_BYTES, entry.size_bytes)
        data = source.segments.read(prefix, name, start, end)
        if end > there_bytes:
            target.segments.append(prefix, name, start, data)
        if target.segments.read(prefix, name, start, end) != data:
            raise Refused("the store gave back other bytes")


def _size(store: Store, key: str) -> int:
    if not key.startswith(OUTPUT):
        return store.size(key) or 0
    prefix, name = _split(key)
    return store.segments.lengths(prefix, math.inf).get(name, 0)


def _in_threads(
    work: Callable[[Entry], bool | str], entries: Iterable[Entry]
) -> Iterator[tuple[Entry, bool | str]]:
    remaining, threads = iter(entries), ThreadPoolExecutor(_AT_ONCE)
    try:
        while batch := list(islice(remaining, _BATCH)):
            futures = {threads.submit(work, entry): entry for entry in batch}
            yield from ((futures[each], each.result()) for each in as_completed(futures))
    finally:
        threads.shutdown(cancel_futures=True)


def _split(key: str) -> tuple[str, str]:
    folder, _, name = key.rpartition("/")
    return f"{folder}/", name


def _line(entry: Entry) -> str:
    return f"{entry.key} {entry.size_bytes} {entry.modified_at}"


def _digest(blocks: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    for block in blocks:
        checksum.update(block)
    return checksum.hexdigest()
