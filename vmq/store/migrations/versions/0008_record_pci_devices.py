"""Record PCI devices"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("charges", sa.Column("devices", sa.Text(), nullable=True))
    op.add_column("vms", sa.Column("pci_functions", sa.Text(), nullable=True))
