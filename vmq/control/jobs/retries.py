"""`vmq retry`: queues again a job, a task or those of an array's tasks that did not succeed."""

from dataclasses import replace

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import batches, submit
from vmq.control.jobs.identity import check_name_is_free
from vmq.control.lifecycle import arrays, attempts, members
from vmq.control.placement import admission
from vmq.control.planner_input import queued
from vmq.control.planner_input.demand import time_left_s
from vmq.model.errors import Refused
from vmq.model.results import UNSUCCESSFUL, Result
from vmq.model.states import ENDED, State
from vmq.model.task_table import PENDING, TaskTable
from vmq.model.units import format_span
from vmq.store.tables import Array, Job


def retry(tx: Transaction, caller: Caller, job: Job) -> None:
    if job.is_array:
        array = tx.array(job.id)
        if not array.tasks.count(UNSUCCESSFUL):
            raise Refused(f"cannot retry array {job.name}: none of its tasks has failed")
        _retry_tasks(tx, caller, array, array.tasks.with_all(UNSUCCESSFUL, PENDING))
        return
    _check_did_not_succeed(job)
    if job.array_id is not None:
        array = tx.array(job.array_id)
        _retry_tasks(tx, caller, array, array.tasks.with_status(array.position_of(job.id), PENDING))
    else:
        _readmit(tx, caller, job)
        attempts.retry(tx, job)


def _retry_tasks(tx: Transaction, caller: Caller, array: Array, tasks: TaskTable) -> None:
    _readmit(tx, caller, array.job)
    count = tasks.counts[PENDING] - array.tasks.counts.get(PENDING, 0)
    arrays.retry(tx, array, tasks)
    tx.record("retry", f"array {array.job.name} retries {count:,} of its tasks", array.job)


def _check_did_not_succeed(job: Job) -> None:
    if job.state is State.STOPPED:
        cause = "its disk is kept; `vmq start` boots that, or destroy the job first"
    elif job.state not in ENDED:
        cause = f"it is {job.state}"
    elif job.result is None:
        cause = "its command's status has yet to arrive"
    elif job.result is Result.SUCCEEDED:
        cause = "it succeeded"
    else:
        return
    raise Refused(f"cannot retry job {job.name}: {cause}")


def _readmit(tx: Transaction, caller: Caller, job: Job) -> None:
    """A job that has ended must pass what a new one would."""
    if job.spec.command and job.spec.command.needs_client:
        raise Refused(f"job {job.name} had its input from a client, so run it again from there")
    if job.state not in ENDED:
        return
    if job.spec.via:
        raise Refused(f"job {job.name} came from another cluster, so cannot be retried")
    if (job.retry_until or 0) <= tx.now:
        window = format_span(tx.settings.timing.retry_window_s)
        raise Refused(f"job {job.name} can be retried only for {window}; submit it again")
    check_name_is_free(tx, job.project, job.user, job.name)
    submit.check_queue_has_room(tx, job.user)
    if job.is_array:
        batches.count_array(tx, job.user, job.spec)
    members.leave_if_lost(tx, job)
    waiting = queued.as_waiting(job, ())
    untimed = replace(waiting.job, at=None, immediate=False, deadline=None)
    time_s = time_left_s(job.spec, 0)
    anew = replace(waiting, job=untimed, count=job.spec.count, time_s=time_s, ran_s=0, failed_on=())
    admission.reserve(tx, job, admission.check(tx, caller, job.name, anew))
