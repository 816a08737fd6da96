"""The placement pass: snapshot, plan, and one commit, all under the writers' lock."""

from collections.abc import Collection

from sqlalchemy import bindparam, exists, select

from vmq.control.core.loading import IDS, in_portions, jobs_by_id
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import change, touch, waiting_vms
from vmq.control.operations import launch, single, suspend
from vmq.control.operations.settle import settle
from vmq.control.placement import bulk, grants
from vmq.control.planner_input import snapshots
from vmq.model.operations import OperationKind
from vmq.model.states import State
from vmq.scheduling import planner
from vmq.scheduling.decisions import Fetch, Plan, Start, Suspend, Wait
from vmq.store.tables import Job, Maintenance

_IDLE_FACTOR = 20
"""With nothing to wake it, the next pass comes after this many times the length of the last."""
_HAS_WORK = select(
    exists().where(Job.in_queue) | exists().where(Maintenance.end_at > bindparam("now"))
)
_LAST_TOLD = select(Job.id, Job.reason, Job.slot).where(Job.id.in_(IDS))


def place(plane: ControlPlane) -> None:
    """Run a pass if one is asked for or due."""
    with plane.write() as tx:
        cluster = tx.cluster
        is_due = cluster.wants_pass or (cluster.next_pass_at <= tx.now and _has_work(tx))
        if cluster.recovering or not is_due:
            return
        plan = _decide(tx)
        enact(tx, plan)
        cluster.wants_pass = tx.wakes_placement = False
        cluster.last_pass_s = plane.clock() - tx.now
        rest_until = tx.now + _IDLE_FACTOR * cluster.last_pass_s
        cluster.next_pass_at = min(rest_until, plan.next_pass_at or rest_until)


def enact(tx: Transaction, plan: Plan) -> None:
    waits = _news(tx, plan.waits)
    starts = bulk.start_fresh(tx, plan.starts)
    decisions: list[Start | Suspend | Fetch] = [*starts, *plan.suspends, *plan.fetches]
    jobs = jobs_by_id(tx.session, {decision.job for decision in decisions})
    with tx.session.no_autoflush:
        for start in starts:
            start_job(tx, jobs[start.job], start.hosts)
        for victim in plan.suspends:
            cause = f"job {victim.for_job}" if victim.for_job else "maintenance"
            preempt(tx, jobs[victim.job], f"it made way for {cause}")
        for job, wait in waits:
            _note_wait(tx, job, wait)
        for fetch in plan.fetches:
            _send_ahead(tx, jobs[fetch.job], fetch)


def start_job(tx: Transaction, job: Job, hosts: tuple[str, ...]) -> None:
    vms = waiting_vms(job)
    job.fresh, job.reason, job.granted_hosts = False, None, None
    job.fallback = State.SUSPENDED if vms[0].state is State.SUSPENDED else None
    for vm, host in zip(vms, hosts, strict=True):
        launch.begin(tx, vm, host)
    settle(tx, job)


def preempt(tx: Transaction, job: Job, reason: str) -> None:
    job.reason, job.resumes, job.fallback = reason, True, State.RUNNING
    job.suspensions += 1
    suspend.begin(tx, job)
    settle(tx, job)


def _decide(tx: Transaction) -> Plan:
    if tx.settings.wiki.is_on:
        return grants.plan(tx)
    return planner.plan(snapshots.build_snapshot(tx), tx.now) if _has_work(tx) else Plan()


def _has_work(tx: Transaction) -> bool:
    return bool(tx.query(_HAS_WORK, now=tx.now)[0][0])


def _news(tx: Transaction, waits: Collection[Wait]) -> list[tuple[Job, Wait]]:
    """The waits that differ from what is stored, so that an idle pass writes nothing."""
    portions = in_portions([wait.job for wait in waits])
    known = {row[0]: row[1:] for some in portions for row in tx.query(_LAST_TOLD, **some)}
    changed = [wait for wait in waits if known[wait.job] != (wait.reason.text, wait.slot)]
    jobs = jobs_by_id(tx.session, [wait.job for wait in changed])
    return [(jobs[wait.job], wait) for wait in changed]


def _note_wait(tx: Transaction, job: Job, wait: Wait) -> None:
    job.reason, job.slot, job.estimated_start = wait.reason.text, wait.slot, wait.estimated_start
    touch(tx, job)
    is_promised = wait.slot is not None and bool(job.spec.at or job.spec.deadline)
    old, new = (State.QUEUED, State.SCHEDULED) if is_promised else (State.SCHEDULED, State.QUEUED)
    if job.state is not old:
        return
    if not is_promised:
        message = f"job {job.name} has lost its booking: {job.reason}"
        tx.record("warning", message, job, notice="booking_lost")
    for vm in waiting_vms(job):
        change(tx, vm, new)
    settle(tx, job)


def _send_ahead(tx: Transaction, job: Job, fetch: Fetch) -> None:
    """Any one of the job's VMs can carry the order, since the image belongs to the host."""
    vms = waiting_vms(job)
    if any(vm.operation and vm.operation.host == fetch.host for vm in vms):
        return
    booked = job.slot.hosts if job.slot else ()
    for vm in vms:
        is_free = vm.operation is None or vm.operation.host not in booked
        if is_free and (vm.unmoved_until or 0) <= tx.now:
            single.begin(tx, vm, OperationKind.PREFETCH, host=fetch.host)
            return
