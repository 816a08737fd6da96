"""The time from a restore until the state table agrees with the hosts again."""

from sqlalchemy import select, update

from vmq.control.core.loading import WITH_ITS_VM
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import fencing, heartbeats, resync
from vmq.control.hosts.health import set_health
from vmq.control.operations import orders
from vmq.control.recovery.adoption import adopt_all
from vmq.model.hosts import HostState
from vmq.model.operations import OperationState
from vmq.store.tables import Host, Job, Operation

_IDS_SKIPPED = 100_000
_IDS_SKIPPED_PER_S = 100
"""With the backup's age, so that restoring it once more skips what was issued in between too."""
_CAUSE = "the database was restored from a backup"


def begin(tx: Transaction) -> None:
    """Make a database that has just been restored safe to run."""
    cluster = tx.cluster
    age_s = max(tx.now - cluster.ticked_at, 0.0) if cluster.ticked_at else 0.0
    cluster.epoch = max(cluster.epoch + 1, int(tx.now))
    cluster.recovering, cluster.resync_round = True, 1
    skipped = _IDS_SKIPPED + int(age_s * _IDS_SKIPPED_PER_S)
    cluster.last_job += skipped
    cluster.last_operation += skipped
    cluster.last_mac += skipped
    tx.record("warning", f"{_CAUSE}; jobs are left as they are until every host has reported")

    pending = select(Operation).filter_by(state=OperationState.PENDING).order_by(Operation.id)
    for operation in tx.session.scalars(pending.options(*WITH_ITS_VM)).all():
        orders.finish(tx, operation, _CAUSE)
    _postpone_timers(tx, age_s)
    # Even one that was fenced, or had never reported, may have come up and taken guests since.
    for host in _hosts(tx):
        host.heartbeat.answered_round, host.heartbeat.answer = 0, None
        set_health(tx, host, HostState.DOWN, "it has not reported since the restore")


def advance(tx: Transaction) -> None:
    cluster = tx.cluster
    if not cluster.recovering:
        return
    hosts = _hosts(tx)
    if any(resync.is_awaited(tx, host) for host in hosts):
        return
    if cluster.resync_round == resync.ROUNDS:
        _finish(tx, hosts)
        return
    cluster.resync_round += 1
    for host in hosts:
        if resync.is_awaited(tx, host):
            resync.request(tx, host)


def _postpone_timers(tx: Transaction, span_s: float) -> None:
    """A job may have been suspended or extended since, so the lost time does not count."""
    timers = (Job.clock_since, Job.warns_at, Job.expires_at, Job.disk_expires_at)
    is_timed = Job.clock_since.is_not(None) | Job.disk_expires_at.is_not(None)
    tx.session.execute(update(Job).where(is_timed).values({at: at + span_s for at in timers}))


def _finish(tx: Transaction, hosts: list[Host]) -> None:
    tx.cluster.recovering = False
    tx.silent_hosts -= {host.name for host in hosts if host.health is HostState.FENCED}
    adopt_all(tx, hosts)
    fencing.answer_for_fenced_hosts(tx)
    for host in hosts:
        beat, host.heartbeat.answer = host.heartbeat.answer, None
        if beat and host.health is not HostState.FENCED:
            heartbeats.reconcile(tx, host, beat, restarted=False)
    tx.record("warning", "every host has reported since the restore, and work goes on")
    tx.wake_placement()


def _hosts(tx: Transaction) -> list[Host]:
    return list(tx.session.scalars(select(Host).order_by(Host.name)))
