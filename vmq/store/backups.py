"""A backup is a SQLite file of the same schema, whichever database it came from.

Its SHA-256 follows its last page, where SQLite does not look. SQLite's own check finds damage to
the structure only, and not to what a row says.
"""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from alembic import command
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Integer, MetaData, delete, func, insert, select

from vmq.model.errors import Refused
from vmq.store.database import Database
from vmq.store.migrations import alembic_config, revision_of

_MARK = b"\nvmq backup, sha256 "
_TRAILER_BYTES = len(_MARK) + 64
_BATCH_ROWS = 5000


def write(database: Database, path: Path) -> None:
    """Save a consistent copy of the database, at its current schema, without blocking writers."""
    if path.exists() and not _has_trailer(path):
        raise Refused(f"{path} exists and is not a backup; name another file")
    if not path.parent.is_dir():
        raise Refused(f"there is no folder {path.parent} for the backup; make it first")
    with _temporary_file(path.parent) as temporary:
        with (
            database.reading() as session,
            closing(_open(temporary)) as copy,
            copy.locked() as target,
        ):
            revision = revision_of(session.connection())
            if revision is None:
                raise Refused(f"the database {database.name} holds no cluster to back up")
            _migrate(target, revision, "the database")
            _copy_rows(session.connection(), target, _tables_of(target))
        with closing(sqlite3.connect(temporary)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
        with temporary.open("r+b") as file:
            file.write(_trailer_for(file))
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """A private copy of the backup, checked and brought up to this version's schema."""
    with _temporary_file(None) as temporary:
        shutil.copyfile(path, temporary)
        _check(temporary, path)
        with closing(_open(temporary)) as copy:
            with copy.locked() as connection:
                _migrate(connection, "head", str(path))
            yield copy


def replace_all(target: Connection, backup: Database) -> None:
    """Put a backup's rows in place of a database's, within the caller's transaction."""
    _migrate(target, "head", "the database")
    with backup.reading() as session:
        tables = _tables_of(session.connection())
        for table in reversed(tables.sorted_tables):
            target.execute(delete(table))
        _copy_rows(session.connection(), target, tables)
    if target.dialect.name == "postgresql":
        for table in tables.sorted_tables:
            if "id" in table.c and isinstance(table.c.id.type, Integer):
                sequence = func.pg_get_serial_sequence(table.name, "id")
                target.execute(select(func.setval(sequence, func.max(table.c.id))))


def _check(temporary: Path, path: Path) -> None:
    """A plain copy of a cluster's SQLite file has no checksum, and is accepted too."""
    damaged = Refused(f"{path} is damaged; restore another backup")
    if _has_trailer(temporary):
        with temporary.open("r+b") as file:
            file.seek(-_TRAILER_BYTES, os.SEEK_END)
            trailer = file.read()
            file.truncate(file.tell() - _TRAILER_BYTES)
            if trailer != _trailer_for(file):
                raise damaged
    try:
        with closing(sqlite3.connect(temporary)) as connection:
            if connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise damaged
            is_ours = connection.execute("SELECT 1 FROM cluster, alembic_version").fetchall()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
            raise damaged from None
        is_ours = []
    if not is_ours:
        raise Refused(f"{path} is not a backup of vmq; name a file that `vmq backup` made")


def _migrate(connection: Connection, revision: str, what: str) -> None:
    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError:
        raise Refused(f"{what} is from a newer vmq; upgrade this one") from None


def _tables_of(connection: Connection) -> MetaData:
    """Reflect the tables from the SQLite file, so that values are copied without conversion."""
    tables = MetaData()
    tables.reflect(connection, only=lambda name, _: name != "alembic_version")
    return tables


def _copy_rows(source: Connection, target: Connection, tables: MetaData) -> None:
    for table in tables.sorted_tables:
        rows = source.execute(select(table).execution_options(yield_per=_BATCH_ROWS))
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])


def _trailer_for(file: BinaryIO) -> bytes:
    file.seek(0)
    checksum = hashlib.sha256()
    while block := file.read(1 << 20):
        checksum.update(block)
    return _MARK + checksum.hexdigest().encode()


def _has_trailer(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TRAILER_BYTES, 0))
        return file.read(len(_MARK)) == _MARK


def _open(path: Path) -> Database:
    return Database(URL.create("sqlite", database=str(path)).render_as_string())


@contextmanager
def _temporary_file(near: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".vmq-backup-", dir=near) as folder:
        temporary = Path(folder).absolute() / "backup"
        temporary.touch(0o600)
        yield temporary
