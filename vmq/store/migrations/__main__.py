"""Writes a migration from the difference between the tables and the last schema."""

import sys

from alembic import command

from vmq.store.database import Database
from vmq.store.migrations import alembic_config, latest_revision, upgrade

database = Database("sqlite://")
upgrade(database)
number = int(latest_revision()) + 1
with database.locked() as connection:
    config = alembic_config(connection)
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
