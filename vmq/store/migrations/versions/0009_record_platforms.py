"""Record platforms"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("images", sa.Column("platform", sa.Text(), nullable=True))
    op.add_column("jobs", sa.Column("platform", sa.Text(), nullable=True))
