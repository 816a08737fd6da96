"""Why a host that is up takes no jobs, and until when."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.snapshots import maintenance_ahead
from vmq.model.hosts import HostState
from vmq.model.units import format_time, optional_time
from vmq.scheduling.snapshot import maintenance_ends
from vmq.store.tables import Booking, Host, Job, Vm


@dataclass(frozen=True)
class Availability:
    reason: str | None
    maintenance_until: datetime | None


def availability(tx: Transaction, caller: Caller, host: Host) -> Availability:
    end, clauses = tx.once(_maintenance_ends).get(host.name), [_stored_reason(caller, host)]
    if host.problem and host.health is HostState.UP:  # a silent host's may be long over
        clauses.append(f"it cannot start guests: {host.problem}")
    if end is not None:
        clauses.append(f"it is in maintenance until {format_time(end)}")
    if host.state is HostState.DRAINING:
        clauses.append(f"it is draining until `vmq host undrain {host.name}`")
        clauses.append(None if host.evacuating else _last_end(tx, host))
    return Availability("; ".join(filter(None, clauses)) or None, optional_time(end))


def _stored_reason(caller: Caller, host: Host) -> str | None:
    """What holds up an evacuation names a VM, which may be another project's."""
    if host.reason and host.evacuating and host.health is HostState.UP and not caller.admin:
        return "a VM cannot be moved off it yet"
    return host.reason


def _maintenance_ends(tx: Transaction) -> dict[str, float]:
    return maintenance_ends(maintenance_ahead(tx), tx.now)


def _last_end(tx: Transaction, host: Host) -> str | None:
    guests, limited, last = tx.session.execute(
        select(func.count(), func.count(Job.expires_at), func.max(Job.expires_at))
        .select_from(Booking)
        .join(Booking.vm)
        .join(Vm.job)
        .where(Booking.host == host.name, Booking.active)
    ).one()
    if not guests:
        return None
    if last is None or limited < guests:
        return "not every job on it has an end time"
    return f"the time of its last job runs out at {format_time(last)}"
