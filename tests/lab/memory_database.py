"""New in-memory databases in a millisecond each."""

import atexit
import sqlite3
from contextlib import closing
from functools import cache

from vmq.store import migrations
from vmq.store.database import Database

# SQLAlchemy compiles each statement once for each engine, which would outweigh a short test.
_idle = []


def borrow():
    """An empty database with the whole schema."""
    database = _idle.pop() if _idle else _open()
    _template().backup(raw(database))
    return database


def give_back(database):
    _idle.append(database)


def load(database, content):
    with closing(sqlite3.connect(":memory:")) as source:
        source.deserialize(content)
        source.backup(raw(database))


def raw(database):
    """The one sqlite3 connection behind an in-memory database."""
    return database.engine.pool.connection.dbapi_connection


def _open():
    database = Database("sqlite://")
    database.engine.connect().close()
    atexit.register(database.close)
    return database


@cache
def _template():
    database, template = _open(), sqlite3.connect(":memory:", check_same_thread=False)
    migrations.upgrade(database)
    raw(database).backup(template)
    give_back(database)
    atexit.register(template.close)
    return template
