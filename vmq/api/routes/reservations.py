"""Standing reservations."""

from dataclasses import dataclass
from typing import ClassVar

from fastapi import APIRouter

from vmq.api.calls import ByUser
from vmq.api.routes.data import NoArguments
from vmq.control.placement import standing
from vmq.model.reservations import ReservationSpec
from vmq.model.views.reservations import ReservationView

router = APIRouter(tags=["reservations"])


@dataclass(frozen=True)
class Skip:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    when: str
    """A date, or a time during the occurrence. Without an offset, in the reservation's zone."""


@router.get("/reservations")
def list_reservations(call: ByUser) -> list[ReservationView]:
    with call.read() as tx:
        return standing.list_reservations(tx, call.caller)


@router.post("/reservations", status_code=201)
def add_reservation(call: ByUser, spec: ReservationSpec) -> ReservationView:
    with call.write() as tx:
        return standing.view(tx, standing.add(tx, call.caller, spec))


@router.post("/reservations/{reservation}/skip")
def skip_occurrence(call: ByUser, reservation: str, body: Skip) -> ReservationView:
    with call.write() as tx:
        return standing.view(tx, standing.skip(tx, call.caller, reservation, body.when))


@router.delete("/reservations/{reservation}", status_code=204)
def remove_reservation(call: ByUser, reservation: str, _: NoArguments | None = None) -> None:
    with call.write() as tx:
        standing.cancel(tx, call.caller, reservation)
