"""What is particular to a job that names a standing reservation."""

from dataclasses import replace

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import clock
from vmq.control.planner_input.demand import time_left_s
from vmq.model.results import Result
from vmq.model.states import State
from vmq.store.tables import Job, Project, Reservation

RESTARTED_AFTER = (None, Result.LOST)
"""The causes of a stop after which a member boots again: not `vmq shutdown`, nor its time limit."""
_WAY_BACK = {State.STOPPED: "start", State.SUSPENDED: "resume", State.HELD: "release"}


def reservation_of(tx: Transaction, job: Job) -> Reservation | None:
    if job.reservation is None:
        return None
    return tx.session.get(Reservation, {"project": job.project, "name": job.reservation})


def has_lost_reservation(tx: Transaction, job: Job) -> bool:
    return job.reservation is not None and reservation_of(tx, job) is None


def lost_reason(tx: Transaction, job: Job) -> str | None:
    if not has_lost_reservation(tx, job):
        return None
    verb = "resume" if job.state is State.SUSPENDED else "release"
    return f"its reservation {job.reservation} is over; `vmq {verb}` makes it an ordinary job"


def leave_if_lost(tx: Transaction, job: Job) -> None:
    """Without a reservation to end its runs, the job needs the time limit of any other."""
    if has_lost_reservation(tx, job):
        ttl_s = tx.session.get_one(Project, job.project).terms.ttl_s
        time_s = min(time_left_s(job.spec, job.used_s), ttl_s)
        tx.record("change", f"job {job.name} has left reservation {job.reservation}", job)
        job.reservation, job.spec = None, replace(job.spec, reservation=None, time_s=time_s)
        clock.reset(job)


def will_restart(tx: Transaction, job: Job) -> bool:
    """A command runs only at the first boot, so its job does not."""
    is_due = job.state is State.STOPPED and job.stop_cause in RESTARTED_AFTER
    return is_due and job.spec.command is None and reservation_of(tx, job) is not None


def outlook(tx: Transaction, job: Job) -> str | None:
    """What the next occurrence will do for a member that is neither running nor in the queue."""
    name = f"reservation {job.reservation}"
    if will_restart(tx, job):
        return f"it boots again when {name} next begins"
    verb = _WAY_BACK.get(job.state)
    if verb is None or reservation_of(tx, job) is None or job.spec.command:
        return None
    if job.idle_suspended:
        return f"it resumes when {name} next begins"
    is_put_aside = job.state is not State.SUSPENDED or job.desired_state is State.SUSPENDED
    return f"it misses {name} until `vmq {verb}`" if is_put_aside else None
