"""Brings a database up to this version's schema, with Alembic.

To add a migration, change the tables and run `python -m vmq.store.migrations "what changed"`.
Alembic is imported only if there is work for it, since it adds a tenth to the start of a service.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from vmq.model.errors import Refused
from vmq.store.database import Database

if TYPE_CHECKING:
    from alembic.config import Config


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("file_template", "%%(rev)s_%%(slug)s")
    return config


def latest_revision() -> str:
    """A migration's file is named for its revision."""
    return max(Path(__file__).parent.glob("versions/[0-9]*.py")).name.partition("_")[0]


def is_up_to_date(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision == latest_revision()


def upgrade(database: Database) -> None:
    """Safe to call from several processes at once, and all or nothing."""
    with database.locked() as connection:
        if is_up_to_date(connection):
            return
        from alembic import command
        from alembic.util import CommandError

        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise Refused(f"the database is from a newer vmq; upgrade this one ({error})") from None
