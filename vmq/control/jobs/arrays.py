"""What an owner can ask of an array as a whole, and of a task that has yet to join the queue."""

from dataclasses import replace

from sqlalchemy import ColumnElement, select

from vmq.control.core.access import Caller
from vmq.control.core.loading import AWAITS_STATUS, NOT_ENDED, WITH_ITS_VMS
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import arrays, jobs, results
from vmq.model.errors import Refused
from vmq.model.results import Result
from vmq.model.states import ENDED, State
from vmq.model.task_table import PENDING
from vmq.store.tables import Array, Job


def hold(tx: Transaction, caller: Caller, array: Array) -> None:
    """The tasks that have started go on."""
    job = array.job
    if array.is_held or not array.tasks.count([PENDING, State.QUEUED]):
        cause = "it is held already" if array.is_held else "none of its tasks is queued"
        raise Refused(f"cannot hold array {job.name}: {cause}")
    arrays.set_held(tx, array, is_held=True)
    for task in _rows(tx, array, Job.state == State.QUEUED):
        tx.changed_jobs.add(task)
    tx.record("change", f"array {job.name} was held by {caller.name}", job)


def release(tx: Transaction, caller: Caller, array: Array) -> None:
    """Its tasks that were held one by one are released too."""
    job, held = array.job, _rows(tx, array, Job.state == State.HELD)
    if not (array.is_held or held):
        raise Refused(f"cannot release array {job.name}: it is {job.state}, not held")
    arrays.set_held(tx, array, is_held=False)
    for task in held:
        jobs.release(tx, task)
    tx.record("change", f"array {job.name} was released by {caller.name}", job)


def cancel(tx: Transaction, array: Array) -> list[Job]:
    """Cancel the tasks that are pending, and return those that have rows to be destroyed."""
    job = array.job
    left = _rows(tx, array, NOT_ENDED | Job.disk_expires_at.is_not(None))
    if job.state in ENDED and job.state is not State.CANCELLED and not left:
        raise Refused(f"cannot destroy array {job.name}: it is done, and nothing is left of it")
    arrays.set_held(tx, array, is_held=False)
    arrays.set_tasks(tx, array, array.tasks.with_all([PENDING], Result.CANCELLED))
    for task in _rows(tx, array, AWAITS_STATUS):
        results.note_interruption(task, Result.CANCELLED)
    return left


def cancel_task(tx: Transaction, caller: Caller, task: Job) -> None:
    """For one that has no row."""
    array = tx.array_of(task)
    tasks = array.tasks.with_status(array.position_of(task.id), Result.CANCELLED)
    arrays.set_tasks(tx, array, tasks)
    tx.record("change", f"task {task.name} was destroyed by {caller.name}", array.job)


def pass_on_priority(tx: Transaction, array: Array) -> None:
    for task in _rows(tx, array, NOT_ENDED):
        task.spec = replace(task.spec, priority=array.job.spec.priority)


def pass_on_time_limit(tx: Transaction, array: Array) -> None:
    """A task that has started keeps its limit, since others may be booked behind it."""
    for task in _rows(tx, array, Job.state.in_([State.QUEUED, State.HELD])):
        task.spec = replace(task.spec, time_s=array.job.spec.time_s)


def _rows(tx: Transaction, array: Array, which: ColumnElement[bool]) -> list[Job]:
    is_task = Job.id.between(array.task_ids[0], array.task_ids[-1])
    query = select(Job).where(is_task, which).order_by(Job.id).options(*WITH_ITS_VMS)
    return list(tx.session.scalars(query))
