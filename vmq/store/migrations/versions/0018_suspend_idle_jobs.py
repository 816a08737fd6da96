"""Suspend idle jobs"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("idle_check_at", sa.Double(), nullable=True))
    op.add_column("jobs", sa.Column("idle_suspend_at", sa.Double(), nullable=True))
    op.add_column(
        "jobs", sa.Column("idle_suspended", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.create_index("ix_jobs_idle_check_at", "jobs", ["idle_check_at"])
