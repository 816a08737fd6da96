"""Gives an array's tasks their rows, and lets them into the queue.

The array's table is the truth about a task that has no row, or whose row is that of an attempt
after which the task was retried or cancelled.
"""

from collections.abc import Sequence
from dataclasses import replace

from vmq.control.core import detached
from vmq.control.core.loading import jobs_by_id
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import attempts, job_state, vms
from vmq.model.jobs import JobSpec
from vmq.model.results import Result
from vmq.model.states import State
from vmq.model.task_table import PENDING, Status
from vmq.store.tables import Array, ArrayEntries, Job, Vm
from vmq.store.tables.batches import ENTRIES_PER_ROW

_INHERITED = (
    "project",
    "user",
    "submitted_at",
    "queued_at",
    "size",
    "image",
    "arch",
    "platform",
    "needs",
    "attachments",
    "template_digest",
    "cold_reason",
)


def current(tx: Transaction, array: Array, position: int) -> Job:
    """For reading. If the task has no row, this is one without VMs that is never stored."""
    return with_known_row(tx, array, position, tx.session.get(Job, array.task_id(position)))


def with_known_row(tx: Transaction, array: Array, position: int, row: Job | None) -> Job:
    """Like `current`, where the row or its absence has been read already."""
    status = array.tasks[position]
    if row is not None and status_of(row) == status:
        return row
    task = _new_row(tx, array, position, [])
    task.revision = _revision(array, row)
    if row is not None:
        task.earlier_attempts = row.earlier_attempts
    if status == PENDING:
        task.state = State.HELD if array.is_held else State.QUEUED
        task.wait_reason = turn_reason(tx, task)
    else:
        task.state, task.result = State.CANCELLED, Result.CANCELLED
        task.stop_reason = "it was destroyed while it waited for its turn"
    return task


def refreshed(tx: Transaction, job: Job) -> Job:
    """A task as it is now. Any other job is returned as it is."""
    if job.array_id is None:
        return job
    array = tx.array(job.array_id)
    return current(tx, array, array.position_of(job.id))


def stored(tx: Transaction, job: Job) -> Job:
    """For changing. A pending task is given a row, in which it goes on waiting for its turn."""
    if job.array_id is None or job.vms or job.result is not None:
        return job
    array = tx.array(job.array_id)
    task = _pending_row(tx, array, array.position_of(job.id))
    tx.reconcile_jobs()
    return task


def enqueue(tx: Transaction, array: Array, positions: Sequence[int]) -> None:
    rows = jobs_by_id(tx.session, [array.task_id(position) for position in positions])
    new = []
    for position in positions:
        if array.task_id(position) in rows:
            _pending_row(tx, array, position).awaits_turn = False
        else:
            new.append(_first_row(tx, array, position))
    detached.add_jobs(tx, new)


def turn_reason(tx: Transaction, task: Job) -> str:
    name = tx.array_of(task).job.name
    return f"it waits for its turn in array {name}; see `vmq why {name}`"


def status_of(task: Job) -> Status:
    is_pending = task.awaits_turn and task.state is State.QUEUED
    return task.result or (PENDING if is_pending else task.state)


def note_status(tx: Transaction, task: Job, old_result: Result | None) -> None:
    array = tx.array_of(task)
    position, status = array.position_of(task.id), status_of(task)
    is_current = old_result in (None, array.tasks[position])
    if is_current and array.tasks[position] != status:
        array.tasks = array.tasks.with_status(position, status)
        tx.changed_jobs.add(array.job)


def name_of(array: Array, position: int) -> str:
    return f"{array.job.name}.{array.job.spec.indices[position]}"


def _pending_row(tx: Transaction, array: Array, position: int) -> Job:
    row = tx.session.get(Job, array.task_id(position))
    if row is None:
        row = detached.tracked(_first_row(tx, array, position))
        tx.session.add(row)
    elif row.result is None:
        return row
    else:
        revision = _revision(array, row)
        attempts.retry(tx, row)
        row.spec, row.queued_at = _spec(array, row), array.job.queued_at
        row.user_data, row.revision = array.job.user_data, revision
    row.awaits_turn = True
    return row


def _first_row(tx: Transaction, array: Array, position: int) -> Job:
    """The row of a task that has had none, which the caller must store."""
    made = vms.take_new_vms(tx, array.job.spec, array.interfaces, array.cdrom)
    row = _new_row(tx, array, position, made)
    row.user_data, row.revision = array.job.user_data, _revision(array, None)
    job_state.record_state(tx, row)
    return row


def _revision(array: Array, row: Job | None) -> int:
    """Of a task of which only the array's table is current, so that it too rises with a change."""
    return array.job.revision + (row.revision if row else 0)


def _new_row(tx: Transaction, array: Array, position: int, its_vms: list[Vm]) -> Job:
    task = detached.new_job(
        its_vms,
        **{column: getattr(array.job, column) for column in _INHERITED},
        id=array.task_id(position),
        name=name_of(array, position),
        array_id=array.job_id,
        array_index=array.job.spec.indices[position],
        array_entry=_entry(tx, array, position),
        request_digest="",
        state=State.QUEUED,
        desired_state=State.RUNNING,
        changed_at=tx.now,
        failed_on=(),
        suspensions=0,
        retries_used=0,
        used_s=0.0,
    )
    task.spec = _spec(array, task)
    return task


def _entry(tx: Transaction, array: Array, position: int) -> str | None:
    if not array.has_entries:
        return None
    offset = position % ENTRIES_PER_ROW
    return tx.once(_entries, array.job_id, position - offset)[offset]


def _entries(tx: Transaction, array_id: int, first_position: int) -> tuple[str, ...]:
    return tx.session.get_one(ArrayEntries, (array_id, first_position)).entries


def _spec(array: Array, task: Job) -> JobSpec:
    spec, own = array.job.spec, {"VMQ_INDEX": str(task.array_index)}
    if task.array_entry is not None:
        own["VMQ_ENTRY"] = task.array_entry
    command = spec.command and replace(spec.command, env=spec.command.env | own)
    return replace(spec, array=None, throttle=None, command=command)
