"""Keeps from the planner the jobs that a stored selection is about to destroy or hold.

A gate would take a write to each job, which is what such a selection spreads over its steps.
"""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.queued import IS_ELIGIBLE
from vmq.scheduling.snapshot import Indexed, Waiting
from vmq.store.tables import Job, Selection

_BOUNDS = select(Selection.withheld)
_ELIGIBLE = select(Job.id).where(IS_ELIGIBLE)
_MIN_KEPT = 0.75
"""If less of the queue is left, indexing that anew is quicker than taking the others out."""


def bounds_of(ranges: Iterable[range]) -> list[int]:
    """For `Selection.withheld`: the start and stop of each range, in order and with no overlap."""
    bounds: list[int] = []
    for ids in sorted(ranges, key=lambda each: each.start):
        if bounds and ids.start <= bounds[-1]:
            bounds[-1] = max(bounds[-1], ids.stop)
        else:
            bounds += ids.start, ids.stop
    return bounds


def waiting_ids(tx: Transaction) -> set[int]:
    """The jobs that `left_out_of` leaves out."""
    found: set[int] = set()
    for (bounds,) in tx.query(_BOUNDS):
        ids = [job for (job,) in tx.query(_ELIGIBLE)]
        found.update(compress(ids, _are_within(bounds, ids)))
    return found


def left_out_of(tx: Transaction, waiting: Indexed[Waiting]) -> Indexed[Waiting]:
    for (bounds,) in tx.query(_BOUNDS):
        ids = waiting.column("job.id").astype(np.int64)
        is_kept = ~_are_within(bounds, ids)
        if is_kept.sum() >= _MIN_KEPT * len(ids):
            waiting = waiting.updated(ids[~is_kept].tolist(), ())
        else:
            waiting = Indexed(compress(waiting, is_kept))
    return waiting


def _are_within(bounds: Sequence[int], ids: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(np.searchsorted(bounds, ids, "right") % 2, np.bool_)
