"""Lets an array's tasks into the queue as they near its head."""

from itertools import islice

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import arrays, tasks
from vmq.model.states import State
from vmq.model.task_table import PENDING
from vmq.store.tables import Array

_MIN_QUEUED = 16
_MAY_EXPAND = select(Array).where(Array.may_expand).order_by(Array.job_id)


def expand_arrays(tx: Transaction) -> bool:
    """Return whether any array has more tasks that could follow these.

    An array has as many tasks in the queue as it has under way, so it can double in each pass. All
    arrays together take at most half of the jobs that a pass looks at, so they hide no other job.
    """
    expanding = tx.session.scalars(_MAY_EXPAND).all()
    max_queued = max(tx.settings.planner.depth // 2 // max(len(expanding), 1), 1)
    return any([_expand(tx, array, max_queued) for array in expanding])  # noqa: C419 - all must run


def _expand(tx: Transaction, array: Array, max_queued: int) -> bool:
    table = array.tasks
    queued = table.counts.get(State.QUEUED, 0)
    wanted = min(max(table.count(arrays.LIVE) - queued, _MIN_QUEUED), max_queued) - queued
    room = arrays.room_under_throttle(array.job.spec, table)
    ready = arrays.ready_tasks(tx, array).positions([PENDING])
    tasks.enqueue(tx, array, list(islice(ready, max(min(wanted, room), 0))))
    return room > wanted and next(ready, None) is not None
