"""List the control nodes"""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "node_processes",
        sa.Column("node", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("pid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("schema", sa.Text(), nullable=True),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("leads", sa.Boolean(), nullable=False),
        sa.Column("clock_behind_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("node", "service", "pid", name="pk_node_processes"),
    )
    op.add_column("cluster", sa.Column("oldest_code", sa.Text(), nullable=True))
    op.execute(f"UPDATE cluster SET oldest_code = '{revision}'")
