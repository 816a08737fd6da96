"""Writes a migration from the difference between the tables and the last schema."""

import sys
from pathlib import Path

from alembic import command

from vmq.store.database import Database
from vmq.store.migrations import alembic_config, upgrade

database = Database("sqlite://")
upgrade(database)
number = len(list((Path(__file__).parent / "versions").glob("[0-9]*.py"))) + 1
with database.locked() as connection:
    config = alembic_config(connection)
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
