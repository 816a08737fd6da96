"""What the queue's table shows of each waiting job, besides what the planner says of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import bindparam, case, select

from vmq.control.core.loading import IDS
from vmq.control.core.transaction import Transaction
from vmq.model.states import State
from vmq.model.units import to_datetime
from vmq.store.tables import Job
from vmq.store.tables.jobs import BRIEF_SPEC

_MAX_BY_ID = 5000
"""For more jobs than this, the process remembers the whole queue, and reads what has changed."""

_ROWS = select(
    Job.id, Job.name, Job.state, Job.project, Job.user, BRIEF_SPEC, Job.size, Job.submitted_at
)
_ALL = _ROWS.where(Job.in_queue)
# The CASE keeps the database from walking the index of states.
_SOME = _ROWS.where(case((Job.in_queue, True), else_=False))
_HAS_CHANGED = Job.change > bindparam("change")


class Queued(Struct, frozen=True, gc=False):
    name: str
    state: State
    project: str
    user: str
    count: int
    cpus: int
    memory_mib: int
    time_s: float | None
    submitted_at: datetime


@dataclass(frozen=True)
class _Remembered:
    epoch: int
    change: int
    jobs: Mapping[int, Queued]


def read(tx: Transaction, ids: Sequence[int]) -> Mapping[int, Queued]:
    """Those of the jobs that are in the queue, and maybe others. A writer must ask for few."""
    if len(ids) <= _MAX_BY_ID:
        return _by_id(tx.query(_SOME.where(Job.id.in_(IDS)), ids=ids))
    known = tx.cached(_Remembered)
    if known and tx.follows(known.epoch, known.change):
        jobs = dict(known.jobs)
        for (job,) in tx.query(select(Job.id).where(_HAS_CHANGED), change=known.change):
            jobs.pop(job, None)
        jobs |= _by_id(tx.query(_SOME.where(_HAS_CHANGED), change=known.change))
    else:
        jobs = _by_id(tx.query(_ALL))
    tx.keep_in_cache(_Remembered(tx.cluster.epoch, tx.last_change, jobs))
    return jobs


def _by_id(rows: Iterable[Sequence[Any]]) -> dict[int, Queued]:
    return {
        job: Queued(
            name=name,
            state=state,
            project=project,
            user=user,
            count=spec.count,
            cpus=size.cpus,
            memory_mib=size.memory_mib,
            time_s=spec.time_s,
            submitted_at=to_datetime(submitted_at),
        )
        for job, name, state, project, user, spec, size, submitted_at in rows
    }
