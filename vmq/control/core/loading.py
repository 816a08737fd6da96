"""Reads jobs with their VMs, bookings and operations in a few queries, however many rows that is.

The queries of the busy paths, here and elsewhere, are built once: building one takes SQLAlchemy
longer than the database takes to answer it.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import BindParameter, bindparam, select
from sqlalchemy.orm import Session, joinedload, selectinload

from vmq.model.states import ENDED, State
from vmq.store.tables import Job, Operation, Vm

_T = TypeVar("_T")

WITH_ITS_VMS = (selectinload(Job.vms).options(joinedload(Vm.bookings), joinedload(Vm.operation)),)
WITH_ITS_VM = (joinedload(Operation.vm).options(joinedload(Vm.job), selectinload(Vm.bookings)),)
NOT_ENDED = Job.state.in_(sorted(set(State) - ENDED))
"""Written so that the index on the state passes over the ended jobs."""
AWAITS_STATUS = Job.status_due_at > 0
"""Its guest is down and its command has no status yet, so it may still be retried by itself."""
IDS: BindParameter[Any] = bindparam("ids", expanding=True)

_MAX_IDS = 10_000
_JOBS = select(Job).options(*WITH_ITS_VMS)
_BY_ID = _JOBS.where(Job.id.in_(IDS))
_BY_OPERATION = _JOBS.where(
    Job.id.in_(select(Vm.job_id).join(Vm.operation).where(Operation.id.in_(IDS)))
)
_BY_VM = _JOBS.where(Job.id.in_(select(Vm.job_id).where(Vm.id.in_(IDS))))


def in_batches(ids: Collection[_T]) -> Iterator[dict[str, Sequence[_T]]]:
    """Values for `IDS`, since a database takes only so many at once."""
    every = list(ids)
    for first in range(0, len(every), _MAX_IDS):
        yield {"ids": every[first : first + _MAX_IDS]}


def jobs_by_id(session: Session, ids: Collection[int]) -> dict[int, Job]:
    return {job.id: job for batch in in_batches(ids) for job in session.scalars(_BY_ID, batch)}


def jobs_by_vm(session: Session, vms: Collection[str]) -> list[Job]:
    return [job for batch in in_batches(vms) for job in session.scalars(_BY_VM, batch)]


def jobs_by_operation(session: Session, operations: Collection[int]) -> list[Job]:
    batches = in_batches(operations)
    return [job for batch in batches for job in session.scalars(_BY_OPERATION, batch)]
