"""Shows hosts."""

from sqlalchemy import select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.availability import availability
from vmq.control.hosts.devices import device_views
from vmq.control.planner_input import load
from vmq.control.planner_input.supply import bookable
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.cluster import HostView, MaintenanceView
from vmq.store.tables import Host, Maintenance


def list_hosts(tx: Transaction, caller: Caller) -> list[HostView]:
    loads = load.by_host(tx)
    hosts = tx.session.scalars(select(Host).order_by(Host.name))
    return [_view(tx, caller, host, loads[host.name]) for host in hosts]


def host_view(tx: Transaction, caller: Caller, host: Host) -> HostView:
    return _view(tx, caller, host, load.by_host(tx, host.name)[host.name])


def shown_note(caller: Caller, host: Host) -> str:
    return host.note if caller.admin else ""


def list_maintenance(tx: Transaction) -> list[MaintenanceView]:
    ahead = select(Maintenance).where(Maintenance.end_at > tx.now).order_by(Maintenance.start_at)
    return [maintenance_view(booking) for booking in tx.session.scalars(ahead)]


def maintenance_view(booking: Maintenance) -> MaintenanceView:
    return MaintenanceView(
        id=booking.id,
        host=booking.host,
        start=to_datetime(booking.start_at),
        end=to_datetime(booking.end_at),
        note=booking.note,
    )


def _view(tx: Transaction, caller: Caller, host: Host, booked: load.Load) -> HostView:
    available = availability(tx, caller, host)
    return HostView(
        name=host.name,
        state=host.state,
        reason=available.reason,
        maintenance_until=available.maintenance_until,
        cpus=host.capacity.cpus,
        memory_mib=host.capacity.memory_mib,
        disk_mib=host.capacity.disk_mib,
        bookable=load.amounts(bookable(host)),
        booked=load.amounts(booked.size),
        vms=booked.guests,
        version=host.version,
        seen_at=optional_time(host.heartbeat.seen_at),
        clock_offset_s=host.heartbeat.clock_offset_s,
        capabilities=host.capabilities,
        labels=host.capabilities.labels | host.labels,
        projects=host.projects,
        note=shown_note(caller, host),
        evacuating=host.evacuating,
        images=host.images,
        strays=host.strays,
        devices=device_views(tx, host),
        problem=host.problem,
        free_disk_mib=host.heartbeat.free_disk_mib,
    )
