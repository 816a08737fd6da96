"""Give a job's secrets a timer, which is due at once for the jobs that have ended"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_SET_TIMERS = """
    UPDATE jobs SET secrets_expire_at = ended_at
    WHERE ended_at IS NOT NULL AND (user_data IS NOT NULL OR spec LIKE :has_variables)
"""


def upgrade() -> None:
    op.add_column("jobs", sa.Column("secrets_expire_at", sa.Double()))
    op.get_bind().execute(sa.text(_SET_TIMERS), {"has_variables": '%"env":{"%'})
    op.create_index("ix_jobs_secrets_expire_at", "jobs", ["secrets_expire_at"])
