"""Whether a host counts as alive, and what that means for its jobs."""

from sqlalchemy import select

from vmq.control.core.loading import WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.operations import dispatch
from vmq.model.hosts import HostState
from vmq.model.units import format_span
from vmq.store.tables import Booking, Host, HostHeartbeat, Job, Vm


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
        if health is not HostState.FENCED or not tx.cluster.recovering:
            tx.silent_hosts.discard(host.name)
        dispatch.resend_all(tx, host)
    if health is not HostState.FENCED:  # a fenced host's jobs stay unknown until they are stopped
        for job in jobs_on(tx, host):
            tx.changed_jobs.add(job)  # what it shows depends on the host's health
    tx.wake_placement()


def set_problem(tx: Transaction, host: Host, problem: str | None) -> None:
    """A host with a problem keeps its guests, and is given no more."""
    if problem != host.problem:
        host.problem = problem
        how = f"cannot start guests: {problem}" if problem else "can start guests again"
        tx.record("host", f"host {host.name} {how}", host=host.name)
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


def note_tick(tx: Transaction) -> None:
    tx.cluster.listening_since, tx.cluster.ticked_at = listening_since(tx), tx.now


def mark_silent_hosts(tx: Transaction) -> None:
    timeout_s = tx.settings.timing.host_timeout_s
    overdue = tx.now - timeout_s
    if listening_since(tx) > overdue:
        return
    silent = (
        select(Host)
        .join(HostHeartbeat)
        .where(Host.health == HostState.UP, HostHeartbeat.seen_at <= overdue)
    )
    for host in tx.session.scalars(silent.order_by(Host.name)).all():
        reason = f"it has sent no heartbeat for over {format_span(timeout_s)}"
        set_health(tx, host, HostState.DOWN, reason)
