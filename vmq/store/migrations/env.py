"""Alembic's entry point. The caller holds the connection and its transaction."""

from typing import Literal

from alembic import context
from sqlalchemy import Enum

import vmq.store.tables  # noqa: F401
from vmq.store.columns import Json, SafeText, Table


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    """Write plain SQL types, so that a migration does not change when vmq's classes do."""
    if kind == "type" and isinstance(item, Json | SafeText):
        return "sa.Text()"
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String({item.length})"
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    render_item=_render,
)
context.run_migrations()
