"""Hosts and their maintenance windows."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import AwareDatetime

from vmq.api.calls import ByAdmin, ByUser, Id
from vmq.control.core.access import find_host
from vmq.control.hosts import admin, fencing, views
from vmq.model.views.cluster import HostChange, HostCredentials, HostView, MaintenanceView

router = APIRouter(tags=["hosts"])

_Flag = Annotated[bool, Body(embed=True)]


@router.get("/hosts")
def list_hosts(call: ByUser) -> list[HostView]:
    with call.read() as tx:
        return views.list_hosts(tx, call.caller)


@router.post("/hosts", status_code=201)
def add_host(call: ByAdmin, name: Annotated[str, Body(embed=True)]) -> HostCredentials:
    return admin.add(call.server.plane, call.caller.name, name)


@router.get("/hosts/{host}")
def show_host(call: ByUser, host: str) -> HostView:
    with call.read() as tx:
        return views.host_view(tx, call.caller, find_host(tx, host))


@router.patch("/hosts/{host}")
def change_host(call: ByAdmin, host: str, change: HostChange) -> HostView:
    with call.write() as tx:
        admin.change(tx, find_host(tx, host), change)
    return show_host(call, host)


@router.delete("/hosts/{host}", status_code=204)
def remove_host(call: ByAdmin, host: str) -> None:
    admin.remove(call.server.plane, call.caller.name, host)


@router.post("/hosts/{host}/renew")
def renew_host(call: ByAdmin, host: str) -> HostCredentials:
    return admin.renew(call.server.plane, call.caller.name, host)


@router.post("/hosts/{host}/drain")
def drain_host(call: ByAdmin, host: str, evacuate: _Flag = False) -> HostView:
    with call.write() as tx:
        admin.drain(tx, find_host(tx, host), evacuate=evacuate)
    return show_host(call, host)


@router.post("/hosts/{host}/undrain")
def undrain_host(call: ByAdmin, host: str) -> HostView:
    with call.write() as tx:
        admin.undrain(tx, find_host(tx, host))
    return show_host(call, host)


@router.post("/hosts/{host}/fence")
def fence_host(call: ByAdmin, host: str, is_off: _Flag = False) -> HostView:
    if is_off:
        with call.write() as tx:
            fencing.confirm_off(tx, find_host(tx, host))
    else:
        fencing.power_off(call.server.plane, host, call.caller.name)
    return show_host(call, host)


@router.get("/maintenance")
def list_maintenance(call: ByUser) -> list[MaintenanceView]:
    with call.read() as tx:
        return views.list_maintenance(tx)


@router.post("/maintenance", status_code=201)
def book_maintenance(
    call: ByAdmin,
    host: Annotated[str, Body()],
    start: Annotated[AwareDatetime, Body()],
    end: Annotated[AwareDatetime, Body()],
    note: Annotated[str, Body()] = "",
) -> MaintenanceView:
    with call.write() as tx:
        span = start.timestamp(), end.timestamp()
        return views.maintenance_view(admin.book_maintenance(tx, find_host(tx, host), *span, note))


@router.delete("/maintenance/{booking}", status_code=204)
def cancel_maintenance(call: ByAdmin, booking: Id) -> None:
    with call.write() as tx:
        admin.cancel_maintenance(tx, booking)
