"""The one place where a job's state is set, and so the one where a job ends."""

from vmq.control.core.transaction import Transaction
from vmq.model.states import ENDED, State
from vmq.store.tables import Job

_NOTIFICATIONS = {State.SUSPENDED: "suspended", State.FAILED: "failed"}


def enter(tx: Transaction, job: Job, state: State, notification: str | None = None) -> None:
    """Record an event, unless the job is in that state already and there is nothing to tell."""
    if state is job.state and not notification:
        return
    if state is not job.state:
        job.state, job.ended_at = state, None
        notification = notification or _NOTIFICATIONS.get(state)
        if state in ENDED:
            on_job_end(tx, job)
    record_state(tx, job, notification)


def on_job_end(tx: Transaction, job: Job) -> None:
    """Runs in the transaction in which a job ends, whether here or in a zone."""
    job.ended_at = tx.now
    job.wait_reason = job.granted_hosts = None


def record_state(tx: Transaction, job: Job, notification: str | None = None) -> None:
    message = f"job {job.name} is {job.state}" + (f": {job.reason}" if job.reason else "")
    host = job.vms[0].host if not job.is_array and len(job.vms) == 1 else None
    tx.record("state", message, job, host=host, state=job.state, notification=notification)
