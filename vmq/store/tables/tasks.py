"""The control plane's background tasks that are failing."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.store.columns import Table


class TaskFailure(Table):
    """One row for each failing task. It is deleted when the task works again."""

    __tablename__ = "task_failures"

    task: Mapped[str] = mapped_column(primary_key=True)
    service: Mapped[str]
    """The `vmq` command whose log has the details: `control` or `api`."""
    error: Mapped[str]
    first_failed_at: Mapped[float]
    last_failed_at: Mapped[float]
