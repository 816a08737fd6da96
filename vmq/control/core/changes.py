"""Notices which jobs a transaction changes, by listening to writes to their rows.

A job has changed when any column of it, of one of its VMs or of their bookings has, or when one of
its VMs gets or loses an operation.
"""

from typing import Any

from sqlalchemy import bindparam, event, select
from sqlalchemy.orm import InstanceState, Session
from sqlalchemy.orm.attributes import instance_state

from vmq.store.tables import Booking, Job, Operation, Vm

JobRow = Job | Vm | Booking | Operation

_KEY = "changed_rows"
_CHANGED = select(Job.id).where(Job.change > bindparam("change"))
_BOOKKEEPING = (
    *(Job.revision, Job.changed_at, Job.change, Job.user_data, Job.secrets_expire_at),
    *(Job.is_awaited, Job.idle_check_at),
    *(Vm.order_count, Vm.retry_at, Booking.serial, Booking.unconfirmed),
)
"""Neither the planner nor a client sees a job differently when only these change."""


class ChangedJobs:
    def __init__(self, session: Session) -> None:
        self._rows: dict[JobRow, None] = {}
        self._added: set[Job] = set()
        session.info[_KEY] = self._rows

    def add(self, job: Job) -> None:
        """For a change that no write to a row of the session shows."""
        self._rows[job] = None
        self._added.add(job)

    def has_changed(self, vm: Vm) -> bool:
        """Whether the VM's own row has, or its job was added, since the last `take`."""
        return vm in self._rows or vm.job in self._added

    def take(self) -> list[Job]:
        """The jobs that have changed since the last call, in the order of their first change."""
        if not self._rows:
            return []
        jobs = list(dict.fromkeys(filter(None, map(job_of, list(self._rows)))))
        self.clear()
        return jobs

    def clear(self) -> None:
        self._rows.clear()
        self._added.clear()


def changed_since(session: Session, change: int) -> set[int]:
    """The jobs that commits with a higher change number have changed."""
    return set(session.connection().scalars(_CHANGED, {"change": change}))


def job_of(row: JobRow) -> Job | None:
    if isinstance(row, Job):
        return row
    vm: Vm | None = row if isinstance(row, Vm) else row.vm
    return vm.job if vm else None  # a freed booking has no VM, and its VM was noted instead


def _note(state: InstanceState[Any], *_: object) -> None:
    if (session := state.session) and _KEY in session.info:
        session.info[_KEY][state.obj()] = None


def _note_if_different(state: InstanceState[Any], new: object, old: object, _: object) -> object:
    if new != old:
        _note(state)
    return new


def _listen() -> None:
    ignored = {(each.class_, each.key) for each in _BOOKKEEPING}
    columns = [
        getattr(table, column.key)
        for table in (Job, Vm, Booking)
        for column in table.__table__.columns
        if (table, column.key) not in ignored
    ]
    # With these three options, SQLAlchemy calls the listener without a wrapper.
    for attribute in (*columns, Vm.operation, Operation.host, Operation.deadline):
        event.listen(attribute, "set", _note_if_different, raw=True, retval=True, include_key=True)
    for change in ("append", "remove"):
        event.listen(Vm.bookings, change, _note, raw=True)
    event.listen(Session, "transient_to_pending", _note_new_job)


def _note_new_job(_: Session, row: object) -> None:
    if isinstance(row, Job):
        _note(instance_state(row))


_listen()
