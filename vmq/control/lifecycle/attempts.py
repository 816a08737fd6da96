"""Queues a job again from its beginning, with new VMs.

The job keeps its id. The attempt that has ended moves to a row of its own, with its VMs, so that
its output can still be read and whatever is left of them is removed as for any other job.
"""

from dataclasses import replace

from vmq.control.core import detached
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import clock, jobs, results, vms
from vmq.model.results import Result, describe
from vmq.model.states import ENDED, State
from vmq.store.tables import Job

_RETRIED = (Result.FAILED, Result.TIMED_OUT, Result.LOST)
_NOT_INHERITED = {
    **dict.fromkeys(("idempotency_key", "user_data", "retry_until")),
    **dict.fromkeys(("array_id", "status_due_at", "secrets_expire_at")),
    **dict.fromkeys(("has_dependencies", "is_awaited"), False),
}


def is_retried(job: Job, result: Result | None) -> bool:
    """Whether the job, about to get this result, is instead to run again by itself."""
    has_retries = job.retries_used < job.spec.retries and job.attempt_of is None
    is_over = job.state in ENDED and job.state is not State.CANCELLED
    return has_retries and is_over and job.result is None and result in _RETRIED


def forgo_retries(job: Job) -> None:
    """For a job that is destroyed between its end and its result."""
    job.retries_used = job.spec.retries


def retry_by_itself(tx: Transaction, job: Job, result: Result) -> None:
    """It keeps its place in the queue, and gets no result in between."""
    queued_at, job.retries_used = job.queued_at, job.retries_used + 1
    _begin_attempt(tx, job, result)
    job.queued_at = queued_at


def retry(tx: Transaction, job: Job) -> None:
    """At its owner's request, which also gives it its retries again."""
    assert job.result is not None, "only a job that did not succeed is retried"
    job.retries_used = 0
    _begin_attempt(tx, job, job.result)
    results.set_result(tx, job, None)


def _begin_attempt(tx: Transaction, job: Job, result: Result) -> None:
    how = describe(result, job.exit_status)
    first = job.vms[0]
    earlier = _keep_attempt(tx, job, result)
    job.earlier_attempts = (*(job.earlier_attempts or ()), earlier.id)
    made = vms.take_new_vms(tx, job.spec, first.interfaces, first.cdrom)
    job.vms = [detached.tracked_vm(vm) for vm in made]
    job.desired_state, job.suspensions = State.RUNNING, 0
    job.stop_cause = job.first_started_at = job.disk_expires_at = None
    clock.reset(job)
    jobs.move_to_back(tx, job)
    number = len(job.earlier_attempts)
    message = f"job {job.name} is retried; attempt {number}, now job {earlier.id}, {how}"
    tx.record("retry", message, job)


def _keep_attempt(tx: Transaction, job: Job, result: Result) -> Job:
    tx.cluster.last_job += 1
    command = job.spec.command
    own = {
        "id": tx.cluster.last_job,
        "attempt_of": job.id,
        "result": result,
        "spec": replace(job.spec, command=command and replace(command, env={})),
        "disk_expires_at": job.disk_expires_at and tx.now,
    }
    columns = {key: getattr(job, key) for key in Job.__mapper__.column_attrs.keys()}  # noqa: SIM118
    earlier = Job(**columns | _NOT_INHERITED | own)
    tx.session.add(earlier)
    earlier.vms = list(job.vms)
    return earlier
