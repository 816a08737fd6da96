"""Lets several APIs share a store, and senders put files straight into it."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.create_table(
        "file_leases",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("is_deleting", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_file_leases"),
    )
    op.create_table(
        "staged_uploads",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("size_bytes", sa.BigInteger(), nullable=False),
        sa.Column("id_in_store", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_staged_uploads"),
    )
    op.create_index("ix_staged_uploads_sender", "staged_uploads", ["sender"])
    op.create_table(
        "store_checks",
        sa.Column("api", sa.Text(), nullable=False),
        sa.Column("store", sa.Text(), nullable=False),
        sa.Column("store_id", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("failed_at", sa.Double(), nullable=True),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("api", name="pk_store_checks"),
    )
    op.add_column("vms", sa.Column("status_bytes", sa.BigInteger(), nullable=True))
