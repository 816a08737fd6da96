"""Standing reservations."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from vmq.model.reservations import ReservationSpec
from vmq.store.columns import Json, Table


class Reservation(Table):
    """Jobs refer to it by name, so they outlive it, and join the next one of that name."""

    __tablename__ = "reservations"

    project: Mapped[str] = mapped_column(ForeignKey("projects.name"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str]
    spec: Mapped[ReservationSpec] = mapped_column(Json(ReservationSpec))
    starts: Mapped[tuple[float, ...]] = mapped_column(Json(tuple[float, ...]))
    """Of the occurrences that are not skipped."""
    skipped: Mapped[tuple[float, ...]] = mapped_column(Json(tuple[float, ...]))
    ends_at: Mapped[float]
    """The end of the last occurrence, when the row is deleted."""
    hosts: Mapped[tuple[str, ...]]
    """One for each seat."""
