"""Arrays, and dependencies between jobs."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.model.dependencies import Condition
from vmq.model.results import Result
from vmq.model.task_table import TaskTable
from vmq.model.vms import ImageRef, Interface
from vmq.store.columns import CompressedTasks, Json, Serial, Table
from vmq.store.tables.jobs import Job

ENTRIES_PER_ROW = 1000


class Array(Table):
    """The tasks of a job that `is_array`. They have the ids that follow its own."""

    __tablename__ = "arrays"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    tasks: Mapped[TaskTable] = mapped_column(CompressedTasks)
    is_held: Mapped[bool]
    may_expand: Mapped[bool] = mapped_column(index=True)
    """Some of its tasks are pending, and no gate keeps them all from the queue."""
    has_entries: Mapped[bool]
    interfaces: Mapped[tuple[Interface, ...]] = mapped_column(Json(tuple[Interface, ...]))
    """Those of each VM, but for the MAC addresses."""
    cdrom: Mapped[ImageRef | None] = mapped_column(Json(ImageRef))

    job: Mapped[Job] = relationship()

    @property
    def task_ids(self) -> range:
        return range(self.task_id(0), self.task_id(len(self.tasks)))

    def task_id(self, position: int) -> int:
        return self.job_id + 1 + position

    def position_of(self, task_id: int) -> int:
        return task_id - self.job_id - 1


class ArrayEntries(Table):
    """The entries of `ENTRIES_PER_ROW` tasks."""

    __tablename__ = "array_entries"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    first_position: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    entries: Mapped[tuple[str, ...]]


class Dependency(Table):
    __tablename__ = "dependencies"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    condition: Mapped[Condition]
    awaited_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    position: Mapped[int | None]
    """If one task of an array is awaited, and not all of it."""
    awaited_name: Mapped[str]
    result: Mapped[Result | None]
    """That of what is awaited. Once it meets the condition, it stays."""

    job: Mapped[Job] = relationship(foreign_keys=job_id)

    @property
    def is_met(self) -> bool:
        return self.condition.is_met_by(self.result)
