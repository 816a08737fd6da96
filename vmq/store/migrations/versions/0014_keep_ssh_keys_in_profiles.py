"""Keep ssh keys in profiles"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("vms", sa.Column("profile_keys", sa.Text(), nullable=True))
    op.create_table(
        "ssh_keys",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
        sa.Column("added_at", sa.Double(), nullable=False),
        sa.Column("confined_to", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["user"], ["users.name"], name="fk_ssh_keys_user"),
        sa.PrimaryKeyConstraint("id", name="pk_ssh_keys"),
    )
    op.create_index("ix_ssh_keys_user", "ssh_keys", ["user"])
