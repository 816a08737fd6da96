"""Brings a database up to this version's schema, with Alembic.

To add a migration, change the tables and run `python -m vmq.store.migrations "what changed"`.

Older code goes on beside a newer schema, unless it lacks the migration `cluster.oldest_code`. A
migration that does more than add raises that, by setting `oldest_code` beside its `revision`.
`docs/upgrades.md` has the rules.

Alembic is imported only if there is work for it, since it adds a tenth to the start of a service.
"""

import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from vmq import __version__
from vmq.messaging.processes import SILENT_AFTER_S
from vmq.model.errors import Refused
from vmq.store.database import Database, DatabaseAway

if TYPE_CHECKING:
    from alembic.config import Config

_TRIES = 5
_DEADLOCK = "40P01"
_OLDER_PROCESSES = text(
    "SELECT node, service, version FROM node_processes"
    ' WHERE "schema" < :revision AND seen_at > :silent_at ORDER BY node, service'
)
_RAISE_OLDEST_CODE = text(
    "UPDATE cluster SET oldest_code = :revision WHERE coalesce(oldest_code, '') < :revision"
)


class CodeTooOld(DatabaseAway):
    """To a client this is an outage of one node, so it moves on to another."""


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("file_template", "%%(rev)s_%%(slug)s")
    return config


@cache
def latest_revision() -> str:
    """A migration's file is named for its revision."""
    return max(Path(__file__).parent.glob("versions/[0-9]*.py")).name.partition("_")[0]


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def is_usable(connection: Connection) -> bool:
    """False if the database must be migrated first. A newer schema will do, unless it says not."""
    revision = revision_of(connection) or ""
    if revision > latest_revision():
        check_code(connection.scalar(text("SELECT oldest_code FROM cluster")) or revision)
    return revision >= latest_revision()


def check_code(oldest_code: str | None) -> None:
    if oldest_code is not None and oldest_code > latest_revision():
        raise CodeTooOld(
            f"the database is from a newer vmq, and needs code of schema {oldest_code} or later; "
            f"upgrade this node, which has vmq {__version__} and schema {latest_revision()}"
        )


def require_code(connection: Connection, revision: str, what: str, now: float) -> None:
    """Call this under the writers' lock, before storing what older code would misread.

    It refuses while an older process is alive, and from then on none can use the database.
    """
    values = {"revision": revision, "silent_at": now - SILENT_AFTER_S}
    if older := connection.execute(_OLDER_PROCESSES, values).first():
        raise Refused(
            f"{what} needs every control node to be newer than vmq {older.version}; "
            f"upgrade or stop `vmq {older.service}` on {older.node}"
        )
    connection.execute(_RAISE_OLDEST_CODE, values)


def upgrade(database: Database) -> None:
    """Safe to call from several processes at once, and all or nothing."""
    for tries_left in reversed(range(_TRIES)):
        try:
            with database.locked() as connection:
                if not is_usable(connection):
                    migrate(connection)
                return
        except CodeTooOld as error:
            raise Refused(str(error)) from None
        except DatabaseAway as error:
            # Changing a table waits for its readers on other nodes, which may wait for it in turn.
            cause = getattr(error.__cause__, "orig", None)
            if getattr(cause, "sqlstate", None) != _DEADLOCK or not tries_left:
                raise


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    config = alembic_config(connection)
    if inspect(connection).has_table("node_processes"):
        present = revision_of(connection) or ""
        scripts = ScriptDirectory.from_config(config).walk_revisions()
        needs = [getattr(s.module, "oldest_code", "") for s in scripts if s.revision > present]
        if oldest_code := max(needs, default=""):
            require_code(connection, oldest_code, "migrating the database", time.time())
    command.upgrade(config, "head")
