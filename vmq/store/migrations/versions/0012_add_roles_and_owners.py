"""Add roles, confined tokens, and the owners of datasets and caches"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("users", sa.Column("roles", sa.Text(), nullable=True))
    op.add_column("tokens", sa.Column("confined_to", sa.Text(), nullable=True))
    for table in ("datasets", "caches", "cache_saves"):
        op.add_column(table, sa.Column("owner", sa.Text(), nullable=False, server_default=""))
    with op.batch_alter_table("caches") as caches:
        caches.drop_constraint("pk_caches", type_="primary")
        caches.create_primary_key("pk_caches", ["project", "owner", "key"])
