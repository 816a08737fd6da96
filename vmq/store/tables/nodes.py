"""The processes of the control plane, on whichever machines they run."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.store.columns import Table


class NodeProcess(Table):
    """A process writes its row every few seconds, and deletes it when it is stopped."""

    __tablename__ = "node_processes"

    node: Mapped[str] = mapped_column(primary_key=True)
    service: Mapped[str] = mapped_column(primary_key=True)
    pid: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    version: Mapped[str]
    schema: Mapped[str | None]
    started_at: Mapped[float]
    seen_at: Mapped[float]
    leads: Mapped[bool]
    """Whether it runs its service's exclusive tasks."""
    clock_behind_s: Mapped[float]
    """By at least this much, another process's clock is ahead of its own."""
