"""The templates that hosts have, are building, or have failed to build."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from vmq.store.columns import Table


class Template(Table):
    """One build on one host. A template that is built again gets a new row and a new id."""

    __tablename__ = "templates"

    id: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(index=True)
    """The same for all that can serve the same jobs."""
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name", ondelete="CASCADE"), index=True)
    project: Mapped[str]
    owner: Mapped[str]
    """The user whose it is in an isolated project, and otherwise empty."""
    image: Mapped[str]
    cpus: Mapped[int]
    memory_mib: Mapped[int]
    job_id: Mapped[int]
    """The job for which it was built."""

    size_mib: Mapped[int | None]
    """Set once it is ready."""
    serial: Mapped[int] = mapped_column(default=0)
    """Of the host's report that it is ready."""
    is_second_try: Mapped[bool] = mapped_column(default=False)
    """It replaces an unusable one, and has had no clone yet. If it is unusable too, it fails."""
    error: Mapped[str | None]
    ended_at: Mapped[float | None]
    """When its build succeeded or failed."""
    used_at: Mapped[float]

    @property
    def is_ready(self) -> bool:
        return self.size_mib is not None
