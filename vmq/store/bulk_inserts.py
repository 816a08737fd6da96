"""A session that can insert rows without tracking them, which takes a fraction of the time."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import FromClause, Insert, insert
from sqlalchemy.orm import Session

from vmq.store.columns import Table

_KEY = "rows_to_insert"


def rows_to_insert(session: Session) -> list[Table]:
    """A row that is added here is inserted at the next flush, and the session never sees it.

    Tables are written in the order of their first rows, so add a job before its VMs.
    """
    rows: list[Table] = session.info.setdefault(_KEY, [])
    return rows


class BulkSession(Session):
    def flush(self, objects: Sequence[Any] | None = None) -> None:
        """Every query of the ORM flushes first, so it finds these rows like any other new ones."""
        if rows := self.info.pop(_KEY, None):
            self._insert(rows)
        super().flush(objects)

    def _insert(self, rows: Sequence[Table]) -> None:
        """Rows that set the same columns share a statement."""
        tables: dict[FromClause, defaultdict[tuple[str, ...], list[dict[str, Any]]]] = {}
        for row in rows:
            values = values_of(row)
            tables.setdefault(row.__table__, defaultdict(list))[tuple(values)].append(values)
        for table, groups in tables.items():
            for alike in groups.values():
                self.connection().execute(_insert_into(table), alike)


def values_of(row: Table) -> dict[str, Any]:
    """The columns that are set. The others get their defaults, as with the ORM."""
    columns = _columns(row.__table__)
    return {key: value for key, value in vars(row).items() if value is not None and key in columns}


@cache
def _columns(table: FromClause) -> frozenset[str]:
    return frozenset(table.columns.keys())


@cache
def _insert_into(table: Any) -> Insert:
    return insert(table)
