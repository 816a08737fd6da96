"""Upgrades roll, so the code before a migration must be able to go on beside it."""

import re
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from vmq.store.database import Database
from vmq.store.migrations import alembic_config

FIRST_THAT_ROLLS = "0021"
_WRITE = re.compile(r"\b(?:UPDATE|DELETE FROM|INSERT INTO) \"?(\w+)", re.IGNORECASE)


def what_breaks_older_code(connection, migrate):
    statements, before = [], _schema(connection)

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    sa.event.listen(connection, "before_cursor_execute", note)
    migrate()
    sa.event.remove(connection, "before_cursor_execute", note)
    after = _schema(connection)
    written = {table for statement in statements for table in _WRITE.findall(statement)}
    return sorted(
        [
            *(f"it writes rows of {table}" for table in written & before.keys()),
            *(f"it drops {table}" for table in before.keys() - after.keys()),
            *(each for t in before.keys() & after.keys() for each in _changes(before[t], after[t])),
            *(each for table in after.values() for each in _new_references(before, table)),
        ]
    )


def _schema(connection):
    tables = sa.MetaData()
    tables.reflect(connection, only=lambda name, _: name != "alembic_version")
    return tables.tables


def _changes(old, new):
    for column in old.columns:
        if column.name not in new.columns:
            yield f"it drops {column}"
        elif _definition(column) != _definition(new.columns[column.name]):
            yield f"it changes {column}"
    for column in new.columns:
        if column.name not in old.columns and not (column.nullable or column.server_default):
            yield f"older code cannot fill {column}"
    if _rules(new) - _rules(old):
        yield f"it adds a constraint to {old}"


def _definition(column):
    default = column.server_default and str(column.server_default.arg)
    return str(column.type), column.nullable, column.primary_key, default


def _rules(table):
    """What the rows must keep to, apart from their references."""
    unique = [each for each in table.constraints if isinstance(each, sa.UniqueConstraint)]
    unique += [index for index in table.indexes if index.unique]
    checks = {str(c.sqltext) for c in table.constraints if isinstance(c, sa.CheckConstraint)}
    return checks | {tuple(each.columns.keys()) for each in unique}


def _new_references(before, table):
    old = before.get(table.name)
    known = set() if old is None else {(k.parent.name, k.target_fullname) for k in old.foreign_keys}
    for key in table.foreign_keys:
        if (key.parent.name, key.target_fullname) in known:
            continue
        if old is not None and key.parent.name in old.columns:
            yield f"it adds a constraint to {table}"
        elif key.column.table.name in before and key.ondelete not in ("CASCADE", "SET NULL"):
            yield f"{key.parent} keeps older code from deleting rows of {key.column.table}"


def test_each_migration_only_adds_or_says_what_code_it_needs():
    with closing(Database("sqlite://")) as database, database.locked() as connection:
        config = alembic_config(connection)
        command.upgrade(config, FIRST_THAT_ROLLS)
        later = ScriptDirectory.from_config(config).iterate_revisions("head", FIRST_THAT_ROLLS)
        for script in reversed(list(later)):
            migrate = partial(command.upgrade, config, script.revision)
            problems = what_breaks_older_code(connection, migrate)
            oldest_code = getattr(script.module, "oldest_code", None)
            assert oldest_code is None or oldest_code <= script.revision, script.revision
            assert oldest_code or not problems, f"{script.revision}; see docs/upgrades.md"


def _rebuild(op, change):
    with op.batch_alter_table("parts") as table:
        change(table)


def _refer(op, **options):
    op.create_table("notes", sa.Column("part", sa.Integer, sa.ForeignKey("parts.id", **options)))


CHANGES = [
    (lambda op: op.create_table("notes", sa.Column("text", sa.Text, nullable=False)), None),
    (lambda op: op.add_column("parts", sa.Column("note", sa.Text)), None),
    (
        lambda op: op.add_column(
            "parts", sa.Column("note", sa.Text, nullable=False, server_default="")
        ),
        None,
    ),
    (lambda op: op.create_index("ix", "parts", ["name"]), None),
    (lambda op: _refer(op, ondelete="CASCADE"), None),
    (_refer, "notes.part keeps older code from deleting rows of parts"),
    (lambda op: op.rename_table("parts", "pieces"), "it drops parts"),
    (lambda op: op.drop_column("parts", "name"), "it drops parts.name"),
    (lambda op: op.execute("UPDATE parts SET name = ''"), "it writes rows of parts"),
    (
        lambda op: op.create_index("ix", "parts", ["name"], unique=True),
        "it adds a constraint to parts",
    ),
    (
        partial(_rebuild, change=lambda table: table.create_check_constraint("ck", "id > 0")),
        "it adds a constraint to parts",
    ),
    (
        partial(_rebuild, change=lambda t: t.create_foreign_key("fk", "parts", ["name"], ["id"])),
        "it adds a constraint to parts",
    ),
    (
        partial(_rebuild, change=lambda table: table.alter_column("name", nullable=False)),
        "it changes parts.name",
    ),
    (
        partial(_rebuild, change=lambda t: t.add_column(sa.Column("n", sa.Text, nullable=False))),
        "older code cannot fill parts.n",
    ),
]


@pytest.mark.parametrize(("change", "problem"), CHANGES)
def test_the_check_tells_additions_from_other_changes(change, problem):
    with closing(Database("sqlite://")) as database, database.locked() as connection:
        op = Operations(MigrationContext.configure(connection))
        key = sa.Column("id", sa.Integer, primary_key=True)
        op.create_table("parts", key, sa.Column("name", sa.Text))
        found = what_breaks_older_code(connection, partial(change, op))
    assert found == ([problem] if problem else [])
