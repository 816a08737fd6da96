"""Asks the planner whether a job may join the queue, and stores the times that it reserves."""

import math

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.control.planner_input import reserved_time
from vmq.control.planner_input.demand import planner_job, time_left_s
from vmq.control.planner_input.snapshots import build_empty_snapshot, build_snapshot
from vmq.model.errors import Refused
from vmq.model.roles import Permission
from vmq.model.units import HOUR_S, format_time
from vmq.scheduling import admission
from vmq.scheduling.decisions import Accepted, Cause, Refusal
from vmq.scheduling.snapshot import Waiting
from vmq.store.tables import Job, Project


def check(tx: Transaction, caller: Caller, name: str, waiting: Waiting) -> Accepted:
    needs_timeline = admission.needs_timeline(waiting.job)
    snapshot = build_snapshot(tx) if needs_timeline else tx.once(build_empty_snapshot)
    answer = admission.admit(snapshot, waiting, tx.now, admin=caller.admin)
    if isinstance(answer, Refusal):
        raise refused(f"job {name} is refused", answer, _field_to_blame(waiting, answer))
    check_reserved_time(tx, caller, f"job {name} is refused", waiting)
    return answer


def max_reserved_hours(caller: Caller, project: Project, user: str) -> float | None:
    """The user's limit, unless the caller is someone who could lift it."""
    if caller.may(Permission.SET_LIMITS, project.name):
        return None
    return project.limits_of(user).max_reserved_cpu_hours


def check_reserved_time(tx: Transaction, caller: Caller, what: str, waiting: Waiting) -> None:
    """`waiting` has all the time that the job is still to run. `what` begins the refusal."""
    job = waiting.job
    if not admission.rights_used(job):
        return
    limit = max_reserved_hours(caller, tx.session.get_one(Project, job.project), job.user)
    if limit is None:
        return
    others = reserved_time.hours_by_user(tx, job.project, Job.user == job.user, Job.id != job.id)
    taken, wanted = others.get(job.user, 0), waiting.count * job.size.cpus * waiting.time_s / HOUR_S
    if taken + wanted > limit:
        needs = f"needs {wanted:,.6g} reserved vCPU-hours" if wanted < math.inf else "has no --time"
        raise Refused(
            f"{what}: it {needs}; user {job.user} may have {limit:g} in project {job.project}, "
            f"and has {taken:.4g} in other jobs; give less time, or ask a manager for more",
            field="time_s",
        )


def check_more_reserved_time(tx: Transaction, caller: Caller, job: Job, span_s: float) -> None:
    left_s = time_left_s(job.spec, job.time_used_s(tx.now)) + span_s
    longer = Waiting(job=planner_job(job), count=job.spec.count, time_s=left_s)
    check_reserved_time(tx, caller, f"job {job.name} cannot be extended", longer)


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
