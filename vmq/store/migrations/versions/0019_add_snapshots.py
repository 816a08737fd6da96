"""Add snapshots, and what a saved image was not cleaned of"""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("vms", sa.Column("snapshots", sa.Text(), nullable=True))
    op.add_column(
        "vms", sa.Column("snapshots_mib", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.add_column("images", sa.Column("not_cleaned", sa.Text(), nullable=True))
