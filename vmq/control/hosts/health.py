"""Whether a host is to be believed alive, and what that means for its jobs."""

from collections.abc import Callable

from sqlalchemy import select

from vmq.control import dispatch
from vmq.control.lifecycle import roll_up
from vmq.control.loading import WITH_ITS_VMS
from vmq.control.transaction import Transaction
from vmq.model.errors import Unreachable
from vmq.model.hosts import HostState
from vmq.model.units import format_span
from vmq.store.tables import Booking, Host, Job, Pulse, Vm

_MOST_UNREAD_REPORTS = 100


def set_health(tx: Transaction, host: Host, health: HostState, reason: str | None = None) -> None:
    if host.health is health:
        return
    host.health, host.reason = health, reason
    tx.record(
        "host", f"host {host.name} is {health}{f': {reason}' if reason else ''}", host=host.name
    )
    if health in (HostState.DOWN, HostState.INCOMPATIBLE):
        tx.silent_hosts.add(host.name)
    else:
        tx.silent_hosts.discard(host.name)
        dispatch.resend_all(tx, host)
    if health is not HostState.FENCED:  # whose jobs stay unknown until they are dealt with
        for job in jobs_on(tx, host):
            roll_up(tx, job)
    tx.wake_placement()


def jobs_on(tx: Transaction, host: Host) -> list[Job]:
    there = select(Vm.job_id).join(Booking).where(Booking.host == host.name)
    query = select(Job).where(Job.id.in_(there)).order_by(Job.id).options(*WITH_ITS_VMS)
    return list(tx.session.scalars(query))


def listening_since(tx: Transaction) -> float:
    """Silence counts against a host only from the end of the last gap in the ticks."""
    timing = tx.settings.timing
    longest_gap_s = max(timing.host_timeout_s / 2, 2 * timing.tick_s)
    was_away = abs(tx.now - tx.cluster.ticked_at) > longest_gap_s
    return tx.now if was_away else tx.cluster.listening_since


def mark_silent_hosts(tx: Transaction, unread_reports: Callable[[], int]) -> None:
    cluster, timing = tx.cluster, tx.settings.timing
    cluster.listening_since, cluster.ticked_at = listening_since(tx), tx.now
    overdue = tx.now - timing.host_timeout_s
    if cluster.listening_since > overdue:
        return
    silent = select(Host).join(Pulse).where(Host.health == HostState.UP, Pulse.seen_at <= overdue)
    hosts = tx.session.scalars(silent.order_by(Host.name)).all()
    if hosts and _is_behind(unread_reports):
        return
    for host in hosts:
        reason = f"it has sent no heartbeat for over {format_span(timing.host_timeout_s)}"
        set_health(tx, host, HostState.DOWN, reason)


def _is_behind(unread_reports: Callable[[], int]) -> bool:
    """Their heartbeats may then be waiting, and marking them down would only add to the load."""
    try:
        return unread_reports() > _MOST_UNREAD_REPORTS
    except Unreachable:
        return True
