"""Brings a database up to this version's schema, with Alembic.

To add a migration, change the tables and run `python -m vmq.store.migrations "what changed"`.
"""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection

from vmq.model.errors import Refused
from vmq.store.database import Database


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("file_template", "%%(rev)s_%%(slug)s")
    return config


def is_up_to_date(connection: Connection) -> bool:
    head = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
    return MigrationContext.configure(connection).get_current_revision() == head


def upgrade(database: Database) -> None:
    """Safe to call from several processes at once, and all or nothing."""
    with database.locked() as connection:
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise Refused(f"the database is from a newer vmq; upgrade this one ({error})") from None
