"""Add results, arrays and dependencies, and give the jobs that are down the results they had"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_NEW_COLUMNS: dict[str, sa.types.TypeEngine[Any]] = {
    **dict.fromkeys(("first_started_at", "status_due_at", "retry_until"), sa.Double()),
    **dict.fromkeys(("result", "stop_cause"), sa.String(32)),
    **dict.fromkeys(("attempt_of", "array_id", "array_index"), sa.BigInteger()),
    **dict.fromkeys(("earlier_attempts", "array_entry"), sa.Text()),
}
_NEW_FLAGS = ("has_dependencies", "is_awaited", "is_array", "awaits_turn")

_HAS_COMMAND = """spec LIKE '%"argv"%'"""
_LACKS_STATUS = "EXISTS (SELECT 1 FROM vms WHERE job_id = jobs.id AND exit_status IS NULL)"
_FILL_IN = (
    """
    UPDATE jobs SET first_started_at = coalesce(
        (SELECT min(at) FROM events WHERE job_id = jobs.id AND state = 'running'), started_at
    )
    """,
    f"""
    UPDATE jobs SET stop_cause = CASE
        WHEN reason LIKE 'its time limit%' THEN 'timed_out'
        WHEN reason LIKE 'it was destroyed%' OR reason LIKE 'it was cancelled%' THEN 'cancelled'
        WHEN reason LIKE 'it was shut down%' AND {_HAS_COMMAND} THEN 'cancelled'
        WHEN reason LIKE '%crashed%' OR reason LIKE '%vanished%' OR reason LIKE 'its host%'
            OR reason LIKE '%did not take the command%' THEN 'lost'
    END
    WHERE state IN ('stopping', 'stopped', 'done', 'cancelled', 'failed') AND {_LACKS_STATUS}
    """,
    f"""
    UPDATE jobs SET result = CASE
        WHEN stop_cause IS NOT NULL THEN stop_cause
        WHEN NOT {_LACKS_STATUS} THEN CASE
            WHEN EXISTS (SELECT 1 FROM vms WHERE job_id = jobs.id AND exit_status <> 0)
            THEN 'failed' ELSE 'succeeded'
        END
        WHEN state = 'cancelled' THEN 'cancelled'
        WHEN state = 'failed' THEN 'lost'
        WHEN {_HAS_COMMAND} THEN 'failed'
        ELSE 'succeeded'
    END
    WHERE state IN ('stopped', 'done', 'cancelled', 'failed')
    """,
)


def upgrade() -> None:
    for name, kind in _NEW_COLUMNS.items():
        op.add_column("jobs", sa.Column(name, kind))
    for name in _NEW_FLAGS:
        op.add_column("jobs", _required(name, sa.Boolean(), server_default=sa.false()))
    op.add_column("jobs", _required("retries_used", sa.BigInteger(), server_default="0"))
    for statement in _FILL_IN:
        op.execute(statement)

    op.create_table(
        "arrays",
        _job("arrays", "job_id"),
        _required("tasks", sa.LargeBinary()),
        *(_required(name, sa.Boolean()) for name in ("is_held", "may_expand", "has_entries")),
        _required("interfaces", sa.Text()),
        sa.Column("cdrom", sa.Text()),
        sa.PrimaryKeyConstraint("job_id", name="pk_arrays"),
    )
    op.create_table(
        "array_entries",
        _job("array_entries", "job_id"),
        _required("first_position", sa.BigInteger(), autoincrement=False),
        _required("entries", sa.Text()),
        sa.PrimaryKeyConstraint("job_id", "first_position", name="pk_array_entries"),
    )
    op.create_table(
        "dependencies",
        _required("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite")),
        _job("dependencies", "job_id"),
        _required("condition", sa.String(32)),
        _job("dependencies", "awaited_id"),
        sa.Column("position", sa.BigInteger()),
        _required("awaited_name", sa.Text()),
        sa.Column("result", sa.String(32)),
        sa.PrimaryKeyConstraint("id", name="pk_dependencies"),
    )
    for table, column in (
        ("jobs", "retry_until"),
        ("jobs", "status_due_at"),
        ("arrays", "may_expand"),
        ("dependencies", "job_id"),
        ("dependencies", "awaited_id"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])


def _required(name: str, kind: sa.types.TypeEngine[Any], **more: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **more)


def _job(table: str, name: str) -> sa.Column[Any]:
    key = sa.ForeignKey("jobs.id", name=f"fk_{table}_{name}")
    return sa.Column(name, sa.BigInteger(), key, nullable=False)
