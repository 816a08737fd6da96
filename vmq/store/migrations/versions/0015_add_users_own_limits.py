"""Add users' own limits"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("projects", sa.Column("own_limits", sa.Text(), nullable=True))
