"""The timers of a job with `--suspend-idle`. They run only while the job does."""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import jobs
from vmq.model.states import State
from vmq.model.units import format_span
from vmq.store.tables import Job


def warning_s(tx: Transaction, job: Job) -> float:
    """How long the owner is warned ahead. A short span is halved, like a short time limit."""
    return min(tx.settings.timing.warn_before_s, span_s(job) / 2)


def warn_after_s(tx: Transaction, job: Job) -> float:
    return span_s(job) - warning_s(tx, job)


def span_s(job: Job) -> float:
    assert job.spec.suspend_idle_s is not None, "only such a job has these timers"
    return job.spec.suspend_idle_s


def follow_state(tx: Transaction, job: Job, known: set[State]) -> None:
    """`known` are the states of its VMs."""
    if job.state is not State.RUNNING:
        job.idle_check_at = job.idle_suspend_at = None
    elif job.idle_check_at is None:
        job.idle_check_at = max(tx.now, job.clock_since or 0) + warn_after_s(tx, job)
        job.started_at = job.started_at or tx.now  # it was woken during a save that then failed
    if job.idle_suspended and known.isdisjoint({State.SUSPENDING, State.SUSPENDED}):
        jobs.keep_running(job)


def warn(tx: Transaction, job: Job) -> None:
    job.idle_suspend_at = tx.now + warning_s(tx, job)
    message = (
        f"job {job.name} has been idle for {format_span(warn_after_s(tx, job))}, and will be "
        f"suspended in {format_span(warning_s(tx, job))} unless it is used"
    )
    tx.record("warning", message, job, notification="idle")


def begin_again(tx: Transaction, job: Job, why: str) -> None:
    """Count the span from now, and call off any warning."""
    if job.idle_suspend_at is not None:
        tx.record("change", f"job {job.name} will not be suspended: {why}", job)
    job.idle_check_at, job.idle_suspend_at = tx.now + warn_after_s(tx, job), None


def note_suspended(job: Job) -> None:
    """Once suspended, the job waits for someone to use it."""
    jobs.keep_suspended(job, f"it was idle for {format_span(span_s(job))}")
    job.idle_suspended = True
