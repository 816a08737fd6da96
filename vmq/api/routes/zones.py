"""Managing zones, and the two routes that a parent calls on a cluster that is its zone."""

from typing import Annotated

from fastapi import APIRouter, Query

from vmq.api.calls import ByAdmin, ByUser
from vmq.federation import offers, summary, zones
from vmq.model.jobs import JobSpec
from vmq.model.views.zones import Offer, Summary, ZoneChange, ZoneView

router = APIRouter(tags=["zones"])


@router.get("/zones")
def list_zones(call: ByUser) -> list[ZoneView]:
    with call.read() as tx:
        return zones.list_zones(tx)


@router.post("/zones/{zone}", status_code=201)
def add_zone(call: ByAdmin, zone: str, given: ZoneChange) -> ZoneView:
    return zones.add(call.server.plane, call.caller.name, zone, given)


@router.patch("/zones/{zone}")
def change_zone(call: ByAdmin, zone: str, given: ZoneChange) -> ZoneView:
    return zones.change(call.server.plane, call.caller.name, zone, given)


@router.delete("/zones/{zone}", status_code=204)
def remove_zone(call: ByAdmin, zone: str, force: bool = False) -> None:
    with call.write() as tx:
        zones.remove(tx, zones.find(tx, zone), force=force)


@router.get("/summary")
def summarize(call: ByUser, via: Annotated[str, Query(max_length=1000)] = "") -> Summary:
    """`via` is the comma-separated ids of the clusters that the request came through."""
    return summary.summarize(call.server.plane, call.caller, tuple(filter(None, via.split(","))))


@router.post("/offer")
def make_offer(call: ByUser, spec: JobSpec) -> Offer:
    return offers.best(call.server.plane, call.caller, spec).offer
