"""Derives a job's result once it is down.

A command's exit status comes through the API, and the end of its guest through the broker. So the
status can be the later of the two, and the result is then unknown for a while.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import attachments, dependencies
from vmq.model.results import Result, describe
from vmq.model.states import DOWN, State
from vmq.store.tables import Job

LATE_STATUS_S = 30.0


def note_interruption(job: Job, cause: Result) -> None:
    """The job is being stopped. The first cause counts, and none once its command has ended."""
    if job.stop_cause is None and job.exit_status is None:
        job.stop_cause = cause


def forget_interruption(job: Job) -> None:
    job.stop_cause = None


def give_up_on_status(job: Job) -> None:
    job.stop_cause = Result.FAILED
    job.stop_reason = "the guest powered off before its command ended"


def derive(tx: Transaction, job: Job) -> Result | None:
    """Return the result that the job is to have now."""
    if job.state not in DOWN:
        job.status_due_at = None
        if job.state is State.QUEUED:
            job.stop_cause = None
        # `start` boots the disks again, but a command runs only at their first boot.
        has_run = job.result and job.spec.command and any(vm.has_booted for vm in job.vms)
        return job.result if has_run else None
    if job.stop_cause is Result.FAILED and job.exit_status is not None:  # it has come after all
        job.stop_cause = job.stop_reason = None
        return of_its_end(job)
    result = job.result or job.stop_cause or of_its_end(job)
    job.status_due_at = None if result else job.status_due_at or tx.now + LATE_STATUS_S
    return result


def of_its_end(job: Job) -> Result | None:
    """For a job that is down and was not interrupted. None while its command has no status."""
    if (status := job.exit_status) is not None:
        return Result.FAILED if status else Result.SUCCEEDED
    if job.state is State.CANCELLED:
        return Result.CANCELLED
    if job.state is State.FAILED:
        return Result.LOST
    return None if job.spec.command else Result.SUCCEEDED


def set_result(tx: Transaction, job: Job, result: Result | None) -> None:
    """The one place where it is set, for arrays and for jobs in zones too."""
    if result is job.result:
        return
    job.result, job.retry_until = result, None
    if job.attempt_of is not None:
        return
    # A task is retried from its array, and no job is retried across zones.
    is_its_own = job.array_id is None and job.zone is None and not job.spec.via
    if is_its_own and result not in (None, Result.SUCCEEDED):
        job.retry_until = tx.now + tx.settings.timing.retry_window_s
    if result and job.spec.command:
        message = f"job {job.name} {describe(result, job.exit_status)}"
        tx.record("result", message, job, notification="ended")
    if result is Result.SUCCEEDED:
        attachments.note_success(tx, job)
    dependencies.note_result(tx, job)
