from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from vmq.model.errors import Refused
from vmq.store import migrations
from vmq.store.columns import Table


def test_the_migrated_schema_is_the_one_that_the_tables_describe(database):
    migrations.upgrade(database)
    with database.locked() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []
        assert set(Table.metadata.tables) < set(inspect(connection).get_table_names())


def test_a_database_is_usable_once_it_has_alembics_last_revision(database):
    with database.locked() as connection:
        assert not migrations.is_usable(connection)
        command.upgrade(migrations.alembic_config(connection), "0003")
        assert not migrations.is_usable(connection)
        command.upgrade(migrations.alembic_config(connection), "head")
        assert migrations.is_usable(connection)


def test_services_that_start_together_migrate_once(database, database_url):
    code = f"import vmq.store.migrations as m; m.upgrade(m.Database({database_url!r}))"
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(exec, [code] * 3))
    with database.reading() as session:
        assert session.scalar(text("SELECT count(*) FROM alembic_version")) == 1


def test_a_database_that_needs_newer_code_is_refused_and_left_alone(database):
    migrations.upgrade(database)
    with database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refused, match="newer vmq"):
        migrations.upgrade(database)
    with database.reading() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
