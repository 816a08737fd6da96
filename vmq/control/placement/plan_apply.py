"""Writes what the planner decided. A decision that cannot be applied holds up no other."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from vmq.control.core.detached import editing_jobs
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs, templates
from vmq.control.operations import gangs, template_builds
from vmq.control.operations.kinds.prefetch import Prefetch
from vmq.model.states import State
from vmq.scheduling.decisions import Fetch, Plan, Start, Suspend, Wait
from vmq.scheduling.snapshot import Standing
from vmq.store.tables import Job, Reservation

_Decision = Start | Suspend | Wait | Fetch

_STORED_WAITS = select(Job.id, Job.wait_reason, Job.slot, Job.state).where(Job.id.in_(IDS))
_MAX_ERROR_LENGTH = 200


def apply_plan(tx: Transaction, plan: Plan) -> dict[int, Exception]:
    """Return the error of each job whose decision had to be left out."""
    for standing in plan.reseated:
        _move_seats(tx, standing)
    waits, reworded = _changed_waits(tx, plan.waits)
    jobs.reword_waits(tx, reworded)
    decisions: list[_Decision] = [*plan.starts, *plan.suspends, *waits, *plan.fetches]
    errors = _apply_all(tx, decisions) if decisions else {}
    for start in plan.starts:
        if error := errors.get(start.job):
            first_line = f"{type(error).__name__}: {error}".partition("\n")[0]
            job = tx.session.get_one(Job, start.job)
            jobs.note_start_error(tx, job, first_line[:_MAX_ERROR_LENGTH])
    return errors


def _apply_all(tx: Transaction, decisions: Sequence[_Decision]) -> dict[int, Exception]:
    """After an error, each half is tried by itself, until the decision at fault is alone."""
    ids = dict.fromkeys(each.job for each in decisions)
    try:
        with tx.savepoint(), editing_jobs(tx, ids) as rows:
            for decision in decisions:
                _apply(tx, rows[decision.job], decision)
    except OperationalError:
        raise  # the database is at fault, and no job
    except Exception as error:  # noqa: BLE001 - the caller raises it after the commit
        if len(decisions) == 1:
            return {decisions[0].job: error}
        half = len(decisions) // 2
        return _apply_all(tx, decisions[:half]) | _apply_all(tx, decisions[half:])
    return {}


def _apply(tx: Transaction, job: Job, decision: _Decision) -> None:
    match decision:
        case Start() if templates.wait_reason(tx, job):
            tx.changed_jobs.add(job)  # an earlier job of this pass has begun the build
        case Start() if templates.is_due(job) and (failure := templates.failure_for(tx, job)):
            template_builds.fail(tx, job, failure)
        case Start():
            gangs.launch(tx, job, decision.hosts)
        case Suspend(ends_occurrence=True):
            jobs.note_end_of_occurrence(job)
            gangs.preempt(tx, job)
        case Suspend():
            cause = f"job {decision.for_job}" if decision.for_job else "maintenance"
            jobs.note_preempted(job, f"it made way for {cause}")
            gangs.preempt(tx, job)
        case Wait():
            jobs.note_wait(tx, job, decision)
        case Fetch():
            _prefetch(tx, job, decision.host)


def _move_seats(tx: Transaction, standing: Standing) -> None:
    row = tx.session.get_one(Reservation, {"project": standing.project, "name": standing.name})
    before, after = Counter(row.hosts), Counter(standing.hosts)
    row.hosts = standing.hosts
    route = f"from {', '.join(before - after)} to {', '.join(after - before)}"
    tx.record("reservation", f"seats of {standing.name_for(None)} have moved {route}")


def _changed_waits(tx: Transaction, waits: Collection[Wait]) -> tuple[list[Wait], list[Wait]]:
    """Those that differ from what is stored, so that an idle pass writes nothing.

    The second list has those that differ only in the text of their reason.
    """
    batches = in_batches([wait.job for wait in waits])
    stored = {row[0]: row[1:] for batch in batches for row in tx.query(_STORED_WAITS, **batch)}
    changed: list[Wait] = []
    reworded: list[Wait] = []
    for wait in waits:
        text, slot, state = stored[wait.job]
        if (text, slot) != (wait.reason.text, wait.slot):
            is_plain = slot is None and wait.slot is None and state is not State.SCHEDULED
            (reworded if is_plain else changed).append(wait)
    return changed, reworded


def _prefetch(tx: Transaction, job: Job, host: str) -> None:
    """Any one of the job's VMs can carry the order, since the image belongs to the host."""
    vms = job.waiting_vms
    if any(vm.operation and vm.operation.host == host for vm in vms):
        return
    reserved = job.slot.hosts if job.slot else ()
    for vm in vms:
        is_free = vm.operation is None or vm.operation.host not in reserved
        if is_free and (vm.retry_at or 0) <= tx.now:
            Prefetch(host).begin(tx, vm)
            return
