"""A released database as SQL text: writing it, and putting it back as the release left it."""

import sqlite3
import tempfile
from contextlib import closing

from alembic import command
from sqlalchemy import Integer, MetaData, create_engine, func, insert, make_url, select

from vmq.store.database import Database
from vmq.store.migrations import alembic_config


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return "\n".join(database.iterdump()) + "\n"


def load(sql, database_url):
    """Leave the schema as it was, so that the present migrations run on rows in either database."""
    url = make_url(database_url)
    if url.get_backend_name() == "sqlite":
        with closing(sqlite3.connect(url.database)) as database:
            database.executescript(sql)
        return
    with tempfile.TemporaryDirectory() as folder:
        load(sql, source_url := f"sqlite:///{folder}/released.db")
        engine = create_engine(source_url)
        with (
            closing(Database(database_url)) as database,
            database.locked() as target,
            engine.connect() as source,
        ):
            _copy(source, target)
        engine.dispose()


def _copy(source, target):
    revision = source.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    command.upgrade(alembic_config(target), revision)
    schema = MetaData()
    schema.reflect(target, only=lambda name, _: name != "alembic_version")
    for table in schema.sorted_tables:
        if rows := source.execute(select(table)).mappings().all():
            target.execute(insert(table), rows)
        if "id" in table.c and isinstance(table.c.id.type, Integer):
            sequence = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(sequence, func.max(table.c.id))))
