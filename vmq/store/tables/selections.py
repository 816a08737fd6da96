"""Verbs that were asked of more jobs than one transaction should change."""

from collections.abc import Sequence

from sqlalchemy.orm import Mapped, mapped_column

from vmq.model.results import Result
from vmq.model.states import State
from vmq.store.columns import CompressedIds, Serial, Table


class Selection(Table):
    """Each step takes the next few of its jobs, and the last step deletes it."""

    __tablename__ = "selections"
    __table_args__ = ({"sqlite_autoincrement": True},)  # so that no later one is taken for it

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    verb: Mapped[str]
    caller: Mapped[str]
    """Who asked, with the rights that they then had, as JSON."""
    state: Mapped[State | None]
    """The selector's, which a job must still have in its turn. Likewise the result."""
    result: Mapped[Result | None]
    job_ids: Mapped[Sequence[int]] = mapped_column(CompressedIds)
    withheld: Mapped[Sequence[int]] = mapped_column(CompressedIds)
    """The jobs that may not start meanwhile: the start and stop of each range of ids, in order."""
    position: Mapped[int]
    """Of the next job in `job_ids`."""
    stepped_at: Mapped[float]
