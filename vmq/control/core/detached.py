"""Loads and stores many jobs without the session, whose bookkeeping would double the cost.

The rows are of the usual classes, so the usual rules apply to them. Each job is loaded with
its VMs, bookings and operations, and whatever differs afterwards is written in a few statements.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import Select, bindparam, delete, insert, select, update
from sqlalchemy.orm.attributes import set_committed_value

from vmq.control.core.changes import JobRow
from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.store.tables import Booking, Job, Operation, Vm

_Row = TypeVar("_Row", Job, Vm, Booking, Operation)
_Values = dict[str, Any]

_OF_THE_JOBS = Vm.job_id.in_(IDS)
_QUERIES: dict[type[JobRow], Select[Any]] = {
    Job: select(Job.__table__).where(Job.id.in_(IDS)),
    Vm: select(Vm.__table__).where(_OF_THE_JOBS).order_by(Vm.index),
    Booking: select(Booking.__table__).join(Vm).where(_OF_THE_JOBS).order_by(Booking.host),
    Operation: select(Operation.__table__)
    .join(Vm, Vm.id == Operation.occupies)
    .where(_OF_THE_JOBS),
}
_COLUMNS = {table: tuple(table.__table__.columns.keys()) for table in _QUERIES}
_KEYS = {table: tuple(str(key.key) for key in table.__mapper__.primary_key) for table in _QUERIES}


@contextmanager
def editing_jobs(tx: Transaction, ids: Collection[int]) -> Iterator[dict[int, Job]]:
    """Give the jobs by id, and store what the block does to them.

    The session does not learn of it, so the transaction must not go on to use its own rows of
    these jobs.
    """
    rows = _Rows(tx, ids)
    yield rows.jobs
    tx.reconcile_jobs()
    tx.send_outbox()
    rows.store()


class _Rows:
    def __init__(self, tx: Transaction, ids: Collection[int]) -> None:
        self._tx = tx
        self._ids = ids
        self._loaded: dict[JobRow, _Values] = {}

        self.jobs = {job.id: job for job in self._load(Job)}
        self._vms = {vm.id: vm for vm in self._load(Vm)}
        bookings = defaultdict(list)
        for booking in self._load(Booking):
            vars(booking)["vm"] = self._vms[booking.vm_id]
            bookings[booking.vm_id].append(booking)
        for vm in self._vms.values():
            job = self.jobs[vm.job_id]
            vars(job).setdefault("vms", []).append(vm)
            vars(vm).update(job=job, operation=None)
            set_committed_value(vm, "bookings", bookings[vm.id])
        for operation in self._load(Operation):
            vm = vars(operation)["vm"] = self._vms[operation.vm_id]
            vars(vm)["operation"] = operation

    def _load(self, table: type[_Row]) -> Iterator[_Row]:
        new_row, columns = table.__mapper__.class_manager.new_instance, _COLUMNS[table]
        for batch in in_batches(self._ids):
            for found in self._tx.query(_QUERIES[table], **batch):
                row = new_row()
                values = self._loaded[row] = dict(zip(columns, found, strict=True))
                vars(row).update(values)
                self._tx.changed_jobs.watch(row)
                yield row

    def store(self) -> None:
        """Rows that need the same statement are written together."""
        bookings = [booking for vm in self._vms.values() for booking in vm.bookings]
        operations = [vm.operation for vm in self._vms.values() if vm.operation]
        self._update_or_delete(set(bookings))
        for table, rows in ((Booking, bookings), (Operation, operations)):
            inserts = defaultdict(list)
            for row in rows:
                if row not in self._loaded:
                    now = vars(row)
                    values = {name: now[name] for name in _COLUMNS[table] if name in now}
                    inserts[tuple(values)].append(values)
            for alike in inserts.values():
                self._tx.session.connection().execute(insert(table), alike)

    def _update_or_delete(self, kept_bookings: Collection[Booking]) -> None:
        execute = self._tx.session.connection().execute
        updates = defaultdict(list)
        for row, before in self._loaded.items():
            table, now = type(row), vars(row)
            if table is Booking and row not in kept_bookings:
                execute(delete(table).filter_by(**{key: before[key] for key in _KEYS[table]}))
            elif changes := {
                name: now[name] for name, old in before.items() if now[name] is not old
            }:
                keys = {f"old_{key}": before[key] for key in _KEYS[table]}
                updates[table, tuple(changes)].append(changes | keys)
        for (table, _), alike in updates.items():
            same_key: _Values = {key: bindparam(f"old_{key}") for key in _KEYS[table]}
            execute(update(table).filter_by(**same_key), alike)
