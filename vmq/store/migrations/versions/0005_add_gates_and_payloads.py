"""Replace a job's flags by its desired state and its gate, and give operations a payload"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_JOB_FLAGS = ("in_queue", "fresh", "has_run", "resumes", "fallback")
_OPERATION_FIELDS = ("seen_power", "was_paused", "fate", "keeps_disks", "image", "image_name")

_CONVERSIONS = (
    """
    UPDATE jobs SET desired_state = 'suspended'
    WHERE ended_at IS NULL AND zone IS NULL AND NOT resumes
    AND id IN (SELECT job_id FROM vms WHERE state IN ('suspending', 'suspended'))
    """,
    "UPDATE jobs SET gate = 'hold' WHERE zone IS NULL AND state = 'held'",
    """
    UPDATE jobs SET gate = 'suspension'
    WHERE zone IS NULL AND state = 'suspended' AND desired_state = 'suspended'
    """,
    """
    UPDATE jobs SET gate = 'operation' WHERE in_queue AND id IN (
        SELECT job_id FROM vms JOIN operations ON occupies = vms.id
        WHERE kind <> 'prefetch' AND vms.state IN ('queued', 'scheduled', 'suspended')
    )
    """,
    """
    UPDATE jobs SET wait_reason = reason, reason = NULL
    WHERE (in_queue OR state IN ('queued', 'scheduled', 'held'))
    AND reason NOT LIKE 'it made way for %' AND reason NOT LIKE 'could not %'
    AND reason NOT LIKE 'it was suspended by %' AND reason NOT LIKE 'its host %'
    """,
    """
    UPDATE vms SET target_state = (
        SELECT fate FROM operations WHERE vm_id = vms.id AND fate IS NOT NULL
        ORDER BY id DESC LIMIT 1
    )
    WHERE state = 'stopping' OR id IN (SELECT occupies FROM operations WHERE fate IS NOT NULL)
    """,
)
_PENDING = """
    SELECT operations.*, has_run, fallback
    FROM operations JOIN vms ON vms.id = vm_id JOIN jobs ON jobs.id = job_id
    WHERE operations.state = 'pending'
"""


def upgrade() -> None:
    op.add_column(
        "jobs", sa.Column("desired_state", sa.String(32), server_default="running", nullable=False)
    )
    op.add_column("jobs", sa.Column("gate", sa.Text()))
    op.add_column("jobs", sa.Column("wait_reason", sa.Text()))
    op.add_column("jobs", sa.Column("start_retry_at", sa.Double()))
    op.add_column("vms", sa.Column("target_state", sa.String(32)))
    op.add_column("operations", sa.Column("payload", sa.Text()))

    connection = op.get_bind()
    for statement in _CONVERSIONS:
        connection.execute(sa.text(statement))
    for row in connection.execute(sa.text(_PENDING)).all():
        connection.execute(
            sa.text("UPDATE operations SET payload = :payload WHERE id = :id"),
            {"payload": json.dumps(_payload(row)), "id": row.id},
        )

    op.drop_index("ix_jobs_in_queue_user", "jobs")
    # Without it, SQLite would scan that table for each job that it copies.
    op.create_index("ix_remote_operations_job_id", "remote_operations", ["job_id"])
    _drop_columns("jobs", _JOB_FLAGS)
    _drop_columns("operations", _OPERATION_FIELDS)
    op.create_index("ix_jobs_start_retry_at", "jobs", ["start_retry_at"])
    op.create_index("ix_jobs_user_state_zone_gate", "jobs", ["user", "state", "zone", "gate"])


def _payload(row: Any) -> dict[str, object]:
    details, image = json.loads(row.details), json.loads(row.image or "null")
    host = row.target or row.host
    stop = {"target_state": row.fate, "keep_disks": bool(row.keeps_disks)}
    payloads: dict[str, dict[str, object]] = {
        "prefetch": {"host": host},
        "start": {"host": host, "keep_disks": bool(row.has_run)},
        "resume": {"host": host, "all_or_none": row.fallback == "suspended"},
        "suspend": {"all_or_none": row.fallback == "running"},
        "shutdown": stop,
        "destroy": stop,
        "clean_up": stop,
        "sweep": {"host": host, "action": row.action},
        "migrate": {"target": host, "was_paused": bool(row.was_paused), "power": row.seen_power},
        "move": {"target": host},
        "save_image": {"name": row.image_name, "upload": image},
        "monitor": {"command": details["command"]},
        "change_cdrom": {"image": image},
        "open_display": {"password": details["password"]},
        "open_tunnel": {"port": details["door"]},
    }
    return payloads.get(row.kind, {})


def _drop_columns(table: str, names: tuple[str, ...]) -> None:
    """SQLite has DROP COLUMN only from 3.35, so there the table is made anew.

    Alembic's own way of doing that renames a table, after which the rows that refer to it count
    as violations. Here they are satisfied again as the rows are copied back.
    """
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        for name in names:
            op.drop_column(table, name)
        return
    inspector = sa.inspect(connection)
    kept = [
        column["name"] for column in inspector.get_columns(table) if column["name"] not in names
    ]
    new = sa.Table(table, sa.MetaData(), autoload_with=connection, include_columns=kept)
    columns = ", ".join(f'"{name}"' for name in kept)
    op.execute("PRAGMA defer_foreign_keys = ON")
    op.execute(f"CREATE TABLE kept_rows AS SELECT {columns} FROM {table}")
    op.drop_table(table)
    new.create(connection)
    op.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM kept_rows")
    op.drop_table("kept_rows")
