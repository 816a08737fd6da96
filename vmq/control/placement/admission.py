"""Asks the planner whether a job may join the queue, and keeps what it promises."""

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle.reconcile import touch
from vmq.control.planner_input import snapshots
from vmq.model.errors import Refused
from vmq.model.units import format_time
from vmq.scheduling import admission
from vmq.scheduling.decisions import Accepted, Refusal
from vmq.scheduling.snapshot import Waiting
from vmq.store.tables import Job


def ask(tx: Transaction, caller: Caller, name: str, waiting: Waiting) -> Accepted:
    needs_timeline = admission.needs_timeline(waiting.job)
    snapshot = snapshots.build_snapshot(tx) if needs_timeline else tx.once(snapshots.outline)
    verdict = admission.admit(snapshot, waiting, tx.now, admin=caller.admin)
    if isinstance(verdict, Refusal):
        raise refused(f"job {name} is refused", verdict)
    return verdict


def keep_promise(tx: Transaction, job: Job, accepted: Accepted) -> None:
    slots = {job.id: accepted.slot, **accepted.moved}
    for job_id, slot in slots.items():
        if slot is not None:
            other = job if job_id == job.id else tx.session.get_one(Job, job_id)
            other.slot, other.estimated_start = slot, slot.start
            touch(tx, other)


def refused(what: str, refusal: Refusal) -> Refused:
    message = f"{what}: {refusal.reason.text}"
    if refusal.earliest is not None:
        message += f"; the earliest time that would do is {format_time(refusal.earliest)}"
    return Refused(message)
