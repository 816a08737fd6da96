"""What admins do with hosts."""

from sqlalchemy import func, select

from vmq.control.core import access
from vmq.control.core.broker import Broker
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import broker_users, credentials
from vmq.control.hosts.evacuation import evacuate_host
from vmq.control.operations import orders
from vmq.control.placement import admission
from vmq.control.planner_input import snapshots
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.hosts import HostState
from vmq.model.names import check_name
from vmq.model.units import format_time
from vmq.model.views.cluster import HostChange, HostCredentials
from vmq.scheduling import checks, snapshot
from vmq.store.tables import Booking, Host, HostHeartbeat, Maintenance


def add(plane: ControlPlane, actor: str | None, name: str) -> HostCredentials:
    with broker_users.changing_hosts(plane, actor, issues_to=name) as tx:
        return add_row(tx, plane.broker, name)


def add_row(tx: Transaction, broker: Broker, name: str) -> HostCredentials:
    """The database's part of `add`. Alone, it leaves the host's Redis user to the next tick."""
    if tx.session.get(Host, check_name("host", name)):
        raise Refused(f"there is a host {name} already; `vmq host renew` issues new credentials")
    host = Host(name=name, heartbeat=HostHeartbeat())
    issued = credentials.issue(tx, broker, host)
    tx.session.add(host)
    return issued


def renew(plane: ControlPlane, actor: str | None, name: str) -> HostCredentials:
    with broker_users.changing_hosts(plane, actor, issues_to=name) as tx:
        return credentials.issue(tx, plane.broker, access.find_host(tx, name))


def change(tx: Transaction, host: Host, wanted: HostChange) -> None:
    if wanted.note is not None:
        host.note = wanted.note
    if wanted.labels is not None:
        labels = host.labels | {check_name("label", k): v for k, v in wanted.labels.items()}
        host.labels = {name: value for name, value in labels.items() if value is not None}
    if wanted.projects is not None:
        host.projects = access.check_projects(tx, wanted.projects)
    tx.record("host", f"host {host.name} was changed", host=host.name)
    tx.wake_placement()


def drain(tx: Transaction, host: Host, *, evacuate: bool) -> None:
    host.draining, host.evacuating = True, evacuate
    doing = "being evacuated" if evacuate else "draining"
    tx.record("host", f"host {host.name} is {doing}", host=host.name)
    if evacuate and host.health is HostState.UP:
        evacuate_host(tx, host)
    tx.wake_placement()


def undrain(tx: Transaction, host: Host) -> None:
    host.draining = host.evacuating = False
    if host.health is HostState.UP:
        host.reason = None
    tx.record("host", f"host {host.name} is no longer draining", host=host.name)
    tx.wake_placement()


def remove(plane: ControlPlane, actor: str | None, name: str) -> None:
    with broker_users.changing_hosts(plane, actor) as tx:
        _delete_row(tx, access.find_host(tx, name))


def _delete_row(tx: Transaction, host: Host) -> None:
    if held := tx.session.scalar(select(func.count()).where(Booking.host == host.name)):
        raise Refused(
            f"host {host.name} holds the guests or disks of {held} VMs; move them with "
            f"`vmq host drain {host.name} --evacuate`, or destroy them"
        )
    for operation in orders.pending_on(tx, host.name):
        orders.finish(tx, operation, f"host {host.name} was removed")
    tx.session.delete(host)
    tx.record("host", f"host {host.name} was removed", host=host.name)
    tx.wake_placement()


def book_maintenance(
    tx: Transaction, host: Host, start_at: float, end_at: float, note: str
) -> Maintenance:
    if end_at <= max(start_at, tx.now):
        raise Invalid("maintenance must end after it starts, and in the future")
    work = snapshot.Maintenance(host.name, start_at, end_at)
    if refusal := checks.check_maintenance(snapshots.build_snapshot(tx), work, tx.now):
        raise admission.refused(f"host {host.name} cannot be booked", refusal)
    window = Maintenance(host=host.name, start_at=start_at, end_at=end_at, note=note)
    tx.session.add(window)
    tx.session.flush()
    span = f"from {format_time(start_at)} to {format_time(end_at)}"
    tx.record("host", f"host {host.name} is booked for maintenance {span}", host=host.name)
    tx.wake_placement()
    return window


def cancel_maintenance(tx: Transaction, number: int) -> None:
    window = tx.session.get(Maintenance, number)
    if window is None:
        raise NotFound(f"there is no maintenance booking {number}")
    tx.session.delete(window)
    tx.record("host", f"maintenance of host {window.host} was cancelled", host=window.host)
    tx.wake_placement()
