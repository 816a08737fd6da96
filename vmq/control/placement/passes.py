"""The placement pass: snapshot, plan, and one commit, all under the writers' lock."""

from sqlalchemy import bindparam, exists, select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.control.placement import grants
from vmq.control.placement.expansion import expand_arrays
from vmq.control.placement.plan_apply import apply_plan
from vmq.control.planner_input import snapshots
from vmq.model.states import ALIVE, State
from vmq.scheduling import planner
from vmq.scheduling.decisions import Plan
from vmq.store.tables import Job, Maintenance, Reservation

_IDLE_FACTOR = 20
"""With nothing to wake it, the next pass comes after this many times the length of the last."""
# Put this way round, the database goes by the reservation's index and not through all that run.
_IS_LIVE_MEMBER = (Job.reservation > "") & Job.state.not_in(sorted(set(State) - ALIVE))
_KINDS_OF_WORK = (
    select(exists().where(Job.in_queue)),
    select(exists().where(Maintenance.end_at > bindparam("now")) | exists(Reservation.name)),
    select(exists().where(_IS_LIVE_MEMBER)),
)
_RETRIES_DUE = select(Job.id).where(Job.start_retry_at <= bindparam("now"))


def place(plane: ControlPlane) -> bool:
    """Run a pass if one is asked for or due. Errors that concern one job are raised after it.

    Return whether it ran in vain, and gave no order.
    """
    snapshots.read_ahead(plane)
    with plane.write() as tx:
        cluster = tx.cluster
        is_due = cluster.wants_pass or (cluster.next_pass_at <= tx.now and _has_work(tx))
        if cluster.recovering or not is_due:
            return False
        for (job_id,) in tx.query(_RETRIES_DUE, now=tx.now):
            jobs.retry_start(tx.session.get_one(Job, job_id))
        has_more_tasks = expand_arrays(tx)
        tx.reconcile_jobs()
        plan = _decide(tx)
        errors = apply_plan(tx, plan)
        cluster.wants_pass = tx.effects.wakes_placement = False
        cluster.last_pass_s = plane.clock() - tx.now
        rest_until = tx.now + _IDLE_FACTOR * cluster.last_pass_s
        cluster.next_pass_at = min(rest_until, plan.next_pass_at or rest_until)
        if _has_unused_room(tx, plan):
            tx.wake_placement()
        if plan.starts and has_more_tasks:
            tx.wake_placement()
    if errors:
        raise ExceptionGroup(f"the pass left out the jobs {sorted(errors)}", [*errors.values()])
    return not tx.effects.orders


def _has_unused_room(tx: Transaction, plan: Plan) -> bool:
    """Whether a job was not started after all: after an error, or for want of its template."""
    started = {order.vm.job_id for order, _ in tx.effects.orders}
    return any(start.job not in started for start in plan.starts)


def _decide(tx: Transaction) -> Plan:
    if tx.settings.wiki.is_on:
        return grants.plan(tx)
    return planner.plan(snapshots.build_snapshot(tx), tx.now) if _has_work(tx) else Plan()


def _has_work(tx: Transaction) -> bool:
    return any(tx.query(kind, now=tx.now)[0][0] for kind in _KINDS_OF_WORK)
