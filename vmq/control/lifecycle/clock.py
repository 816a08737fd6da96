"""A job's clock, and its timers. It runs while the job holds CPUs, unless a host has paused it."""

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import time_left_s
from vmq.store.tables import Job


def start(tx: Transaction, job: Job) -> None:
    job.started_at, job.first_started_at = tx.now, job.first_started_at or tx.now
    resume(tx, job)


def resume(tx: Transaction, job: Job) -> None:
    # A reservation is booted ahead of its time, which does not count against it.
    job.clock_since = max(tx.now, job.spec.at.timestamp()) if job.spec.at else tx.now
    set_timers(tx, job)


def set_timers(tx: Transaction, job: Job) -> None:
    if job.clock_since is None or job.spec.time_s is None:
        return
    job.expires_at = job.clock_since + time_left_s(job.spec, job.used_s)
    # A short job is warned halfway, and not as it starts.
    job.warns_at = job.expires_at - min(tx.settings.timing.warn_before_s, job.spec.time_s / 2)


def stop(tx: Transaction, job: Job) -> None:
    job.used_s = job.time_used_s(tx.now)
    job.clock_since = job.expires_at = job.warns_at = None


def count(job: Job, span_s: float) -> None:
    """Have a span before its start count as run. Its VMs spend it side by side."""
    job.used_s = max(job.used_s, span_s)


def reset(job: Job) -> None:
    """For a job that is to run again from its beginning."""
    job.used_s, job.pause_reason = 0.0, None
    job.started_at = job.clock_since = job.expires_at = job.warns_at = None
