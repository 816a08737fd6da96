"""Transactions on SQLite or PostgreSQL: any number of readers, and one writer at a time.

The writers' lock is the placement lock too. It makes every use case serialisable, so none has to
reason about another that runs beside it.
"""

import fcntl
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session

from vmq.model.errors import Invalid, Unreachable
from vmq.store import disk_space, postgresql
from vmq.store.bulk_inserts import BulkSession
from vmq.store.fair_lock import FairLock

_EXPECTED_URL = "database_url must be like sqlite:////path or postgresql://host/name"
_SQLITE_PRAGMAS = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
    -- So that a dropped secret stays neither in a free page nor at the end of the log. The limit is
    -- just under the size at which the log starts over, so all that is kept of it is overwritten.
    PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4000000
"""
_POSTGRESQL_DISK_FULL = "53100"
_TAKE_A_MIB = "CREATE TEMPORARY TABLE t AS SELECT repeat('x', 1000) FROM generate_series(1, 1000)"


class DatabaseAway(Unreachable):
    """Its message names the database and its user, and so is for the log and for admins."""


class DatabaseFull(DatabaseAway):
    """Its message names the disk."""


class Database:
    def __init__(self, url: str) -> None:
        try:
            self.engine = _make_engine(postgresql.parse_url(url.strip()))
        except (ArgumentError, ValueError, TypeError):
            raise Invalid(_EXPECTED_URL) from None
        file = self.engine.url.database if self.is_sqlite else None
        self._lock_file = Path(f"{file}-lock") if file else None
        self.folder = Path(file).parent if file else None
        """Where SQLite's files are."""
        self.writers = FairLock()
        """This process's writers queue here first, and so hold no connection while they wait."""
        self.was_full = False
        """Whether this process has found the disk full, and no room since."""

    @property
    def is_sqlite(self) -> bool:
        return self.engine.name == "sqlite"

    @property
    def name(self) -> str:
        """For messages: the URL without its password."""
        return str(self.engine.url) if self.is_sqlite else postgresql.describe(self.engine)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One consistent view, which blocks no writer."""
        with self._connect() as connection, Session(connection, autoflush=False) as session:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else postgresql.begin_reading(self.engine.url)
            )
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commit at the end of the block, or roll back if it raises."""
        with self.locked() as connection, BulkSession(connection) as session:
            yield session
            session.flush()

    @contextmanager
    def locked(self) -> Iterator[Connection]:
        lock = _file_lock(self._lock_file) if self._lock_file else nullcontext()
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else postgresql.begin_writing(self.engine.url)
        with self.writers, self._connect() as connection:
            with lock, connection.begin():
                connection.exec_driver_sql(begin)
                yield connection
            if postgresql.was_left_unreplicated(connection):
                raise self._away("a commit's wait for a standby was cancelled")

    def check_room(self) -> None:
        """Raise `DatabaseFull` if the database cannot grow. Nothing is changed."""
        if not self.is_sqlite:
            # Only a write tells of another machine's disk. A user may lack the right to this one.
            with suppress(ProgrammingError), self._connect() as connection:
                connection.exec_driver_sql(_TAKE_A_MIB)
        elif self.folder and disk_space.is_full(self.folder):
            raise self._full()
        self.was_full = False

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # With no statement, it is about a parameter in the URL.
            if isinstance(error, ProgrammingError) and error.statement is None:
                raise Invalid(f"database_url: {_first_line(error)}; correct or remove it") from None
            if isinstance(error, IntegrityError | DataError | ProgrammingError):
                raise  # a bug in vmq, and not an outage
            if self._is_for_lack_of_room(error):
                raise self._full() from error
            if getattr(error.orig, "sqlstate", None) == postgresql.READ_ONLY:
                raise self._away("it is read-only; name the primary, or all servers") from error
            raise self._away(_first_line(error)) from error
        except PoolTimeout as error:
            raise Unreachable("the database is overloaded; try again") from error

    def _is_for_lack_of_room(self, error: DBAPIError) -> bool:
        if not self.is_sqlite:
            return getattr(error.orig, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        # If it is a file beside the database that cannot be made or grown, SQLite gives no cause.
        name = getattr(error.orig, "sqlite_errorname", "")
        if self.folder and name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
            return disk_space.is_full(self.folder)
        return name == "SQLITE_FULL"

    def _away(self, cause: str) -> DatabaseAway:
        return DatabaseAway(f"cannot use the database {self.name}: {cause}")

    def _full(self) -> DatabaseFull:
        self.was_full = True
        disk = disk_space.name_disk(self.folder) if self.folder else "the disk of its server"
        return DatabaseFull(f"cannot write to the database {self.name}: {disk} is full")


def server_run(session: Session) -> Hashable:
    """Differs after a failover or a restart, either of which may have undone the last commits."""
    connection = session.connection()
    is_sqlite = connection.dialect.name == "sqlite"
    return None if is_sqlite else connection.exec_driver_sql(postgresql.STARTED_AT).scalar()


@contextmanager
def _file_lock(path: Path) -> Iterator[None]:
    """Queue in the kernel. SQLite's own waiting sleeps and polls, which starves some writers.

    A process that lets go of a file lock can take it again before one that waits has woken up. So
    the one that is next holds a second lock, which the others must pass.
    """
    with path.open("a") as file:
        with Path(f"{path}-next").open("a") as next_in_line:
            fcntl.flock(next_in_line, fcntl.LOCK_EX)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _first_line(error: DBAPIError) -> str:
    return str(error.orig).partition("\n")[0]


def _make_engine(url: URL) -> Engine:
    match url.drivername.lower().split("+"):
        case ["sqlite"] | ["sqlite", "pysqlite" | "aiosqlite"]:
            return _sqlite(url.set(drivername="sqlite"))
        case ["postgresql" | "postgres", *_]:
            return postgresql.make_engine(url)
        case _:
            raise Invalid(_EXPECTED_URL)


def _sqlite(url: URL) -> Engine:
    pool = {"max_overflow": -1, "pool_size": 16} if url.database else {"poolclass": StaticPool}
    engine = create_engine(
        url,
        connect_args={"isolation_level": None, "timeout": 30, "check_same_thread": False},
        hide_parameters=True,
        **pool,
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.executescript(_SQLITE_PRAGMAS)

    return engine
