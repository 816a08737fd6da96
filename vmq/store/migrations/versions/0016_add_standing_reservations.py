"""Add standing reservations"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "reservations",
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("starts", sa.Text(), nullable=False),
        sa.Column("skipped", sa.Text(), nullable=False),
        sa.Column("ends_at", sa.Double(), nullable=False),
        sa.Column("hosts", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.name"], name=op.f("fk_reservations_project")
        ),
        sa.PrimaryKeyConstraint("project", "name", name=op.f("pk_reservations")),
    )
    op.add_column("jobs", sa.Column("reservation", sa.Text(), nullable=True))
    op.create_index(op.f("ix_jobs_reservation_state"), "jobs", ["reservation", "state"])
