"""Asks the planner whether a job may join the queue, and stores the times that it reserves."""

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.control.planner_input.snapshots import build_empty_snapshot, build_snapshot
from vmq.model.errors import Refused
from vmq.model.units import format_time
from vmq.scheduling import admission
from vmq.scheduling.decisions import Accepted, Cause, Refusal
from vmq.scheduling.snapshot import Waiting
from vmq.store.tables import Job


def check(tx: Transaction, caller: Caller, name: str, waiting: Waiting) -> Accepted:
    needs_timeline = admission.needs_timeline(waiting.job)
    snapshot = build_snapshot(tx) if needs_timeline else tx.once(build_empty_snapshot)
    answer = admission.admit(snapshot, waiting, tx.now, admin=caller.admin)
    if isinstance(answer, Refusal):
        raise refused(f"job {name} is refused", answer, _field_to_blame(waiting, answer))
    return answer


def reserve(tx: Transaction, job: Job, accepted: Accepted) -> None:
    """Store the job's slot, and those of the jobs that were moved to make room for it."""
    if accepted.slot is not None:
        jobs.reserve(job, accepted.slot)
    for job_id, slot in accepted.moved.items():
        jobs.reserve(tx.session.get_one(Job, job_id), slot)


def refused(what: str, refusal: Refusal, field: str | None = None) -> Refused:
    message = f"{what}: {refusal.reason.text}"
    if refusal.earliest is not None:
        message += f"; the earliest time that would do is {format_time(refusal.earliest)}"
    return Refused(message, field=field)


def _field_to_blame(waiting: Waiting, refusal: Refusal) -> str | None:
    if waiting.job.at is not None and refusal.earliest is not None:
        return "at"
    fields = {
        Cause.CPUS: "cpus",
        Cause.MEMORY: "memory_mib",
        Cause.DISK: "disk_mib",
        Cause.RESOURCE: "devices" if waiting.job.has_devices else "resources",
        Cause.RESERVED: "at",
    }
    return fields.get(refusal.reason.cause)
