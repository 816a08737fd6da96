"""The standing reservations, in the planner's terms."""

from typing import Any

from sqlalchemy import Row, select

from vmq.control.core.transaction import Transaction
from vmq.model.resources import Resources
from vmq.scheduling.snapshot import Standing
from vmq.store.tables import Reservation

_ALL = select(Reservation.__table__).order_by(Reservation.project, Reservation.name)


def read(tx: Transaction) -> list[Standing]:
    return [as_standing(row) for row in tx.query(_ALL)]


def as_standing(row: Reservation | Row[Any]) -> Standing:
    spec = row.spec
    return Standing(
        project=row.project,
        name=row.name,
        size=Resources(spec.cpus, spec.memory_mib),
        where=spec.where,
        hosts=row.hosts,
        starts=row.starts,
        length_s=spec.time_s,
    )
