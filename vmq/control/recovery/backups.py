"""`vmq backup` and `vmq restore`. They need the database, and no other part of the cluster."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from random import SystemRandom

from sqlalchemy import Connection, delete, exists, func, inspect, select
from sqlalchemy.exc import DatabaseError

from vmq.control.core.transaction import Transaction
from vmq.control.operations.dispatch import COMMIT_HOOKS
from vmq.control.recovery import rounds
from vmq.messaging.processes import HEARTBEAT_S
from vmq.model.errors import Refused, Unreachable
from vmq.model.units import MINUTE_S
from vmq.settings.control import ControlSettings
from vmq.store import backups, migrations
from vmq.store.database import Database
from vmq.store.tables import Cluster, Job, NodeProcess

_TICKS_WATCHED = 3
_POLLS = 15


def back_up(settings: ControlSettings, path: Path) -> None:
    with _database(settings) as database:
        backups.write(database, path)


def restore(settings: ControlSettings, path: Path, *, replace: bool) -> None:
    """All or nothing. The backup is made safe to run before it replaces anything."""
    with backups.opened(path) as backup, _database(settings) as database:
        _check_is_not_in_use(database, settings.timing.tick_s)
        with backup.writing() as session:
            tx = Transaction(session, time.time(), SystemRandom(), settings, COMMIT_HOOKS, {})
            session.execute(delete(NodeProcess))
            tx.cluster.oldest_code = migrations.latest_revision()
            rounds.begin(tx)
            tx.prepare_commit()
        with database.locked() as connection:
            if not replace and _has_jobs(connection):
                raise Refused(
                    f"the database {database.name} holds jobs, and all that is newer than "
                    "the backup would be lost; back it up too, and then add --replace"
                )
            backups.replace_all(connection, backup)


@contextmanager
def _database(settings: ControlSettings) -> Iterator[Database]:
    with closing(Database(settings.database_url.get_secret_value())) as database:
        try:
            yield database
        except DatabaseError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Refused(f"cannot use the database {database.name}: {cause}") from None
        except Unreachable as error:
            if not database.is_sqlite:
                raise
            raise Refused(f"{error}; if it is damaged, move its files away and restore") from None


def _check_is_not_in_use(database: Database, tick_s: float) -> None:
    """A recent tick may be the last of a control plane that has just stopped, so watch for more."""
    ticked_at, seen_at = last = _last_signs_of_life(database)
    for_ticks = abs(time.time() - ticked_at) <= max(MINUTE_S, _TICKS_WATCHED * tick_s)
    for_processes = abs(time.time() - seen_at) <= MINUTE_S
    watch_s = max(for_ticks * _TICKS_WATCHED * tick_s, for_processes * 1.5 * HEARTBEAT_S)
    for _ in range(_POLLS if watch_s else 0):
        time.sleep(watch_s / _POLLS)
        if _last_signs_of_life(database) != last:
            raise Refused(
                f"the database {database.name} is in use; stop the API, the control worker "
                "and beat on every node first, or a local cluster with `vmq down --leave-running`"
            )


def _last_signs_of_life(database: Database) -> list[float]:
    """The last tick, and the last heartbeat of a process. An older schema may have neither."""
    with database.reading() as session:
        tables = inspect(session.connection()).get_table_names()
        return [
            (session.scalar(select(func.max(column))) if column.table.name in tables else 0) or 0.0
            for column in (Cluster.ticked_at, NodeProcess.seen_at)
        ]


def _has_jobs(connection: Connection) -> bool:
    is_set_up = migrations.revision_of(connection) is not None
    return is_set_up and bool(connection.scalar(select(exists(Job.id))))
