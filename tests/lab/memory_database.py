"""New SQLite databases in a millisecond or two each, in memory or in a file."""

import atexit
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from vmq.store import migrations
from vmq.store.database import Database
from vmq.store.postgresql import parse_url

_compiled_statements = {}


def is_new(url):
    """Whether it names a SQLite database that does not exist yet."""
    url = parse_url(url)
    return url.drivername == "sqlite" and not (url.database and Path(url.database).exists())


def new(url):
    """An empty database with the whole schema.

    SQLAlchemy compiles each statement once for each engine, which would outweigh a short test. So
    these engines share one cache, and the dialect that is part of its keys.
    """
    database, template = Database(url), _template()
    database.engine.dialect = template.engine.dialect
    database.engine.update_execution_options(compiled_cache=_compiled_statements)
    with closing(database.engine.raw_connection()) as connection:
        raw(template).backup(connection.dbapi_connection)
    return database


def load(database, content):
    with closing(sqlite3.connect(":memory:")) as source:
        source.deserialize(content)
        source.backup(raw(database))


def raw(database):
    """The one sqlite3 connection behind an in-memory database."""
    return database.engine.pool.connection.dbapi_connection


@cache
def _template():
    database = Database("sqlite://")
    migrations.upgrade(database)
    atexit.register(database.close)
    return database
