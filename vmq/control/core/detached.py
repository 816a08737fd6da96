"""Loads and stores many jobs without the session, whose bookkeeping would double the cost.

The rows are instances of the usual classes, so the usual rules apply to them. Each job comes with
its VMs, bookings and operations, and whatever differs afterwards is written in a few statements.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import FromClause, Select, bindparam, delete, insert, select, update

from vmq.control.core.changes import JobRow, job_of
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.store.bulk_inserts import rows_to_insert, values_of
from vmq.store.tables import Booking, Job, Operation, Vm

_Row = TypeVar("_Row", Job, Vm, Booking, Operation)
_Values = dict[str, Any]

_OF_THE_JOBS = Vm.job_id.in_(IDS)
_JOBS = select(Job.__table__).where(Job.id.in_(IDS))
_VMS = select(Vm.__table__).where(_OF_THE_JOBS).order_by(Vm.index)
_BOOKINGS = select(Booking.__table__).join(Vm).where(_OF_THE_JOBS).order_by(Booking.host)
_OPERATIONS = select(Operation.__table__).join(Vm, Vm.id == Operation.occupies).where(_OF_THE_JOBS)


@contextmanager
def editing_jobs(tx: Transaction, ids: Collection[int]) -> Iterator[dict[int, Job]]:
    """Give the jobs by id, and store what the block does to them.

    The session does not learn of it, so the transaction must not go on to use its own rows of
    these jobs.
    """
    rows = _Rows(tx, ids)
    yield rows.jobs
    changed = rows.changed_ids()
    for job_id in ids:
        if job_id in changed:
            tx.changed_jobs.add(rows.jobs[job_id])
    tx.reconcile_jobs()
    tx.send_outbox()
    rows.store()


def read_jobs(tx: Transaction, ids: Collection[int]) -> dict[int, Job]:
    """To be looked at. Nothing that is done to them is stored."""
    return _Rows(tx, ids).jobs


def new_job(vms: list[Vm], **values: Any) -> Job:
    """A row outside the session. Nothing is stored until it is given to `add_jobs`."""
    job = _make(Job, values)
    job.vms = vms
    for vm in vms:
        vm.job, vm.job_id = job, job.id
    return job


def new_vm(**values: Any) -> Vm:
    return _make(Vm, values | {"bookings": []})


def add_jobs(tx: Transaction, jobs: Sequence[Job]) -> None:
    """Reconcile and store new jobs. Afterwards they can only be read; a query gives their rows."""
    for job in jobs:
        tx.changed_jobs.add(job)
    tx.reconcile_jobs()
    rows: list[Job | Vm] = [*jobs, *(vm for job in jobs for vm in job.vms)]
    for row in rows:
        row.__class__ = _read_only(type(row))
    rows_to_insert(tx.session).extend(rows)


def tracked(job: Job) -> Job:
    """A copy of a new job for the session, so that other rows can be linked to it."""
    return Job(**values_of(job), vms=[tracked_vm(vm) for vm in job.vms])


def tracked_vm(vm: Vm) -> Vm:
    return Vm(**values_of(vm), bookings=[], operation=None)


@cache
def _read_only(table: type) -> Any:
    def refuse(row: object, name: str, _: object) -> None:
        raise AttributeError(f"a change to {name} of this new row would not be stored")

    return type(table.__name__, (table,), {"__abstract__": True, "__setattr__": refuse})


@cache
def _untracked(table: type[_Row]) -> type[_Row]:
    """A subclass in which the columns and relationships are ordinary attributes."""
    attributes: _Values = dict.fromkeys(table.__mapper__.attrs.keys())
    return type(table.__name__, (table,), attributes | {"__abstract__": True, "new_row": _new_row})


def _make(table: type[_Row], values: _Values) -> _Row:
    row: _Row = object.__new__(_untracked(table))
    vars(row).update(values)
    return row


def _new_row(vm: Vm, table: type[_Row], /, **values: Any) -> _Row:
    return _make(table, {"vm_id": vm.id, "vm": vm, **values})


class _Rows:
    def __init__(self, tx: Transaction, ids: Collection[int]) -> None:
        self._tx = tx
        self._ids = ids
        self._loaded: dict[JobRow, _Values] = {}
        """Each row's columns as they were."""

        self.jobs = {job.id: job for job in self._load(Job, _JOBS)}
        self._vms = {vm.id: vm for vm in self._load(Vm, _VMS)}
        for job in self.jobs.values():
            job.vms = []
        for vm in self._vms.values():
            vm.job, vm.bookings = self.jobs[vm.job_id], []
            vm.job.vms.append(vm)
        for booking in self._load(Booking, _BOOKINGS):
            booking.vm = self._vms[booking.vm_id]
            booking.vm.bookings.append(booking)
        for operation in self._load(Operation, _OPERATIONS):
            operation.vm = self._vms[operation.vm_id]
            operation.vm.operation = operation

    def changed_ids(self) -> set[int]:
        rows = [
            *self._new(),
            *(
                row
                for row, before in self._loaded.items()
                if _is_deleted(row) or not before.items() <= vars(row).items()
            ),
        ]
        return {job.id for job in map(job_of, rows) if job}

    def store(self) -> None:
        """Rows that need the same statement are written together."""
        execute = self._tx.session.connection().execute
        updates: defaultdict[tuple[Any, ...], list[_Values]] = defaultdict(list)
        for row, before in self._loaded.items():
            table, now = row.__table__, vars(row)
            keys = {f"old_{key}": before[key] for key in _primary_key(table)}
            if _is_deleted(row):
                execute(delete(row.__mapper__).filter_by(**_same_key(table)), keys)
            elif changes := {key: now[key] for key, old in before.items() if now[key] is not old}:
                updates[row.__mapper__, *changes].append(changes | keys)
        for (mapper, *_), alike in updates.items():
            execute(update(mapper).filter_by(**_same_key(mapper.local_table)), alike)

        inserts: defaultdict[tuple[Any, ...], list[_Values]] = defaultdict(list)
        for row in self._new():
            now = vars(row)
            values = {key: now[key] for key in _columns(row.__table__) if key in now}
            inserts[row.__mapper__, *values].append(values)
        for (mapper, *_), alike in inserts.items():
            execute(insert(mapper), alike)

    def _load(self, table: type[_Row], query: Select[Any]) -> Iterator[_Row]:
        columns = _columns(table.__table__)
        for batch in in_batches(self._ids):
            for found in self._tx.query(query, **batch):
                values = dict(zip(columns, found, strict=True))
                row = _make(table, values)
                self._loaded[row] = values
                yield row

    def _new(self) -> Iterator[JobRow]:
        for vm in self._vms.values():
            rows: list[Booking | Operation | None] = [*vm.bookings, vm.operation]
            for row in rows:
                if row is not None and row not in self._loaded:
                    yield row


def _is_deleted(row: JobRow) -> bool:
    return isinstance(row, Booking) and row not in row.vm.bookings


@cache
def _columns(table: FromClause) -> tuple[str, ...]:
    return tuple(table.columns.keys())


@cache
def _primary_key(table: FromClause) -> tuple[str, ...]:
    return tuple(column.key for column in table.primary_key)


def _same_key(table: FromClause) -> _Values:
    return {key: bindparam(f"old_{key}") for key in _primary_key(table)}
