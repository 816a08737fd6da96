"""Record why guests pause, how they last stopped, and what keeps a host from starting any"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("pause_reason", sa.Text()))
    op.add_column("vms", sa.Column("pause_cause", sa.String(32)))
    for flag in ("is_mute", "has_dirty_disk"):
        op.add_column(
            "vms", sa.Column(flag, sa.Boolean(), server_default=sa.false(), nullable=False)
        )
    op.add_column("hosts", sa.Column("problem", sa.Text()))
    op.add_column("pulses", sa.Column("free_disk_mib", sa.BigInteger()))
