"""Derives an array's state and result from its tasks, and says which of them may go next."""

from collections.abc import Sequence

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import attachments, dependencies, job_state, jobs, results
from vmq.model import states
from vmq.model.dependencies import Condition
from vmq.model.jobs import JobSpec
from vmq.model.results import UNSUCCESSFUL, Result
from vmq.model.states import ALIVE, State
from vmq.model.task_table import PENDING, STATUSES, TaskTable
from vmq.store.tables import Array, ArrayEntries, Dependency, Job
from vmq.store.tables.batches import ENTRIES_PER_ROW

LIVE = STATUSES - {PENDING, *Result}
"""The statuses of the tasks that have a row and no result."""
_THROTTLED = LIVE - {State.HELD}


def add(tx: Transaction, job: Job, entries: Sequence[str]) -> Job:
    """Add a new job as an array. Its VMs are only the pattern for those of its tasks."""
    tasks, pattern = len(job.spec.indices), job.vms[0]
    job.is_array, job.vms = True, []
    job = jobs.add_tracked(tx, job)
    tx.cluster.last_job += tasks
    array = Array(
        job=job,
        job_id=job.id,
        tasks=TaskTable.of_size(tasks),
        is_held=False,
        may_expand=False,
        has_entries=bool(entries),
        interfaces=pattern.interfaces,
        cdrom=pattern.cdrom,
    )
    tx.session.add(array)
    tx.session.flush()  # for `tx.array`, and for the entries
    tx.session.add_all(
        ArrayEntries(job_id=job.id, first_position=n, entries=entries[n : n + ENTRIES_PER_ROW])
        for n in range(0, len(entries), ENTRIES_PER_ROW)
    )
    return job


def set_tasks(tx: Transaction, array: Array, tasks: TaskTable) -> None:
    array.tasks = tasks
    tx.changed_jobs.add(array.job)


def retry(tx: Transaction, array: Array, tasks: TaskTable) -> None:
    """In `tasks`, some that did not succeed are pending again."""
    job = array.job
    if job.state in states.ENDED:
        jobs.move_to_back(tx, job)
    job.stop_cause = job.stop_reason = None
    set_tasks(tx, array, tasks)


def set_held(tx: Transaction, array: Array, *, is_held: bool) -> None:
    array.is_held = is_held
    tx.changed_jobs.add(array.job)


def follow_tasks(tx: Transaction, job: Job) -> None:
    array = tx.array(job.id)
    tasks = array.tasks
    has_pending = PENDING in tasks.counts
    is_over = not has_pending and not tasks.count(LIVE)
    has_started = job.started_at is None and tasks.count(ALIVE) > 0
    if has_started:
        job.started_at, job.first_started_at = tx.now, job.first_started_at or tx.now
    job_state.enter(tx, job, _state(array, is_over=is_over), "started" if has_started else None)
    result = _result(job, tasks) if is_over else None
    if result is job.result:
        dependencies.note_result(tx, job)  # that of a task may have changed
    else:
        results.set_result(tx, job, result)

    obstacle = _obstacle_to_all(tx, array) if has_pending else None
    array.may_expand = has_pending and obstacle is None
    job.wait_reason = _obstacle_to_next(tx, array) if array.may_expand else obstacle
    if array.may_expand and job.wait_reason is None:
        tx.wake_placement()


def ready_tasks(tx: Transaction, array: Array) -> TaskTable:
    """The array's table, without the tasks whose counterparts have yet to succeed."""
    tasks = array.tasks
    for _, awaited in _counterparts(tx, array):
        tasks = tasks.only_where(awaited, [Result.SUCCEEDED])
    return tasks


def only_awaits_counterparts(tx: Transaction, array: Array) -> bool:
    return not array.tasks.count(LIVE) and PENDING not in ready_tasks(tx, array).counts


def room_under_throttle(spec: JobSpec, tasks: TaskTable) -> int:
    return len(tasks) if spec.throttle is None else spec.throttle - tasks.count(_THROTTLED)


def _state(array: Array, *, is_over: bool) -> State:
    if is_over:
        return State.CANCELLED if array.job.stop_cause is Result.CANCELLED else State.DONE
    counts = array.tasks.counts
    shown = {State(status) for status in LIVE & counts.keys()}
    if State.RUNNING in shown:
        return State.RUNNING
    if State.DONE in shown:  # its status is on the way
        shown.add(State.STOPPING)
    if PENDING in counts:
        shown -= {State.STOPPING}  # the array goes on
        shown.add(State.HELD if array.is_held else State.QUEUED)
    return states.job_state(shown)


def _result(job: Job, tasks: TaskTable) -> Result:
    worst = next((result for result in UNSUCCESSFUL if result in tasks.counts), None)
    return Result.SUCCEEDED if worst is None else job.stop_cause or worst


def _obstacle_to_all(tx: Transaction, array: Array) -> str | None:
    if array.is_held:
        return jobs.HELD_REASON
    unmet = dependencies.wait_reason(dependencies.of(tx, array.job))
    return unmet or attachments.input_reason(array.job)


def _obstacle_to_next(tx: Transaction, array: Array) -> str | None:
    spec, tasks = array.job.spec, array.tasks
    if room_under_throttle(spec, tasks) <= 0:
        return f"its throttle lets {spec.throttle} of its tasks be under way at once"
    if PENDING in ready_tasks(tx, array).counts:
        return None
    names = []
    for dependency, awaited in _counterparts(tx, array):
        names.append(name := dependency.awaited_name)
        if blocked := tasks.only_where(awaited, UNSUCCESSFUL).counts.get(PENDING):
            return (
                f"for {blocked:,} of its tasks, the counterpart in {name} did not succeed; "
                f"`vmq retry {name}` may still release them"
            )
    return f"its tasks wait for their counterparts in {' and '.join(names)} to succeed"


def _counterparts(tx: Transaction, array: Array) -> list[tuple[Dependency, TaskTable]]:
    return [
        (each, tx.array(each.awaited_id).tasks)
        for each in dependencies.of(tx, array.job)
        if each.condition is Condition.EACH
    ]
