"""Every database that a release has written opens whole, here and after a move to PostgreSQL."""

import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from tests.integration.store.released.make import FOLDER, all_that_shows
from tests.lab.memory_broker import MemoryBroker
from vmq.control.core.plane import ControlPlane
from vmq.control.placement.passes import place
from vmq.control.runtime import bootstrap
from vmq.control.runtime.tick import tick
from vmq.settings.control import ControlSettings
from vmq.store import backups
from vmq.store.columns import Table

RELEASED = sorted(path.stem for path in FOLDER.glob("*.sql"))


def only_the_fields_of(old, new):
    """Later versions may show more."""
    if isinstance(old, dict):
        return {name: only_the_fields_of(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [only_the_fields_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_there_is_one_for_the_first_schema():
    assert "0001" in RELEASED


@pytest.mark.parametrize("revision", RELEASED)
def test_a_released_database_shows_all_that_it_did_and_goes_on(revision, database, tmp_path):
    record = json.loads((FOLDER / f"{revision}.json").read_text())
    with closing(sqlite3.connect(tmp_path / "released.db")) as old:
        old.executescript((FOLDER / f"{revision}.sql").read_text())
    with backups.opened(tmp_path / "released.db") as migrated, database.locked() as connection:
        backups.replace_all(connection, migrated)

    settings = ControlSettings(database_url="", broker_url="")
    plane = ControlPlane(settings, database, MemoryBroker(), lambda: record["now"])
    bootstrap.prepare(plane)
    with plane.read() as tx:
        shows = all_that_shows(tx, record["token"])
        assert only_the_fields_of(record["shows"], shows) == record["shows"]
        for table in Table.metadata.sorted_tables:
            tx.session.execute(select(table)).all()  # which decodes every stored value

    record["now"] += 60
    tick(plane)
    place(plane)
    assert [order.action for order in plane.broker.sent] == ["prepare_migration"]
