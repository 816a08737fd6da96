"""What has happened."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.model.states import State
from vmq.store.columns import Json, Serial, Table


class Event(Table):
    __tablename__ = "events"
    __table_args__ = ({"sqlite_autoincrement": True},)  # or pruning would let ids be used again

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    at: Mapped[float] = mapped_column(index=True)
    kind: Mapped[str]
    job_id: Mapped[int | None] = mapped_column(index=True)
    vm: Mapped[str | None]
    host: Mapped[str | None]
    user: Mapped[str | None]
    state: Mapped[State | None]
    message: Mapped[str]
    notification: Mapped[str | None] = mapped_column("notice", key="notification")
    """The name of the event for the notification hooks, if the owner is to be told."""
    notify_at: Mapped[float | None] = mapped_column(index=True)


class Charge(Table):
    """An interval in which a VM held CPUs and memory. Unlike other history, it is never pruned."""

    __tablename__ = "charges"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    job_id: Mapped[int] = mapped_column(index=True)
    project: Mapped[str]
    user: Mapped[str]
    cpus: Mapped[int]
    memory_mib: Mapped[int]
    devices: Mapped[dict[str, int] | None] = mapped_column(Json(dict[str, int]))
    start_at: Mapped[float]
    end_at: Mapped[float] = mapped_column(index=True)


class Usage(Table):
    """A user's charges in a project, summed with decay, so that a pass reads no history."""

    __tablename__ = "uses"

    project: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    cpu_s: Mapped[float]
    memory_mib_s: Mapped[float]
    as_of: Mapped[float]
