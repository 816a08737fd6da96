"""Starts many jobs for their first time on plain records, since the ORM would double the cost.

The records go through the same rules as rows do, and a test holds the result to be what
`passes.start_job` would have written.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from sqlalchemy import bindparam, exists, insert, select, update

from vmq.control.core.loading import IDS, in_portions
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import reconcile
from vmq.control.operations import dispatch, orders
from vmq.messaging.orders import Action, Details
from vmq.model.operations import OperationKind, OperationState
from vmq.model.states import State
from vmq.scheduling.decisions import Start
from vmq.store.tables import Booking, Job, Operation, Vm

MIN_STARTS = 20

_JOBS = select(Job.__table__).where(Job.id.in_(IDS), Job.fresh, Job.state == State.QUEUED)
_IDLE_VMS = (
    select(Vm.__table__)
    .where(Vm.job_id.in_(IDS), ~exists().where(Operation.occupies == Vm.id))
    .order_by(Vm.index)
)
_JOB_CHANGES = (
    *("state", "reason", "revision", "changed_at", "change"),
    *("in_queue", "slot", "estimated_start", "granted_hosts", "fresh"),
)
_VM_CHANGES = ("state", "host", "orders", "charged_since")
_OPERATION_COLUMNS = (
    *("id", "vm_id", "occupies", "kind", "state", "created_at"),
    *("action", "host", "number", "details", "issued_at", "send_at", "sends", "failures"),
)
_UNSET = dict.fromkeys(Operation.__table__.columns.keys())


def start_fresh(tx: Transaction, starts: Sequence[Start]) -> Sequence[Start]:
    """Return the starts that are left: of jobs that have a past, an operation or a set time."""
    if len(starts) < MIN_STARTS:
        return starts
    jobs = _load(tx, [start.job for start in starts])
    plain = [start for start in starts if start.job in jobs]
    tx.hosts(host for start in plain for host in start.hosts)
    for start in plain:
        job = jobs[start.job]
        job.fresh, job.reason, job.granted_hosts = False, None, None
        for vm, host in zip(job.vms, start.hosts, strict=True):
            _launch(tx, vm, host)
        reconcile.roll_up(tx, job)
    if jobs:
        _store(tx, list(jobs.values()))
    return [start for start in starts if start.job not in jobs]


def _load(tx: Transaction, ids: Sequence[int]) -> dict[int, Any]:
    jobs: dict[int, Any] = {}
    vms: defaultdict[int, list[Any]] = defaultdict(list)
    for some in in_portions(ids):
        for row in tx.query(_JOBS, **some):
            jobs[row.id] = SimpleNamespace(**row._asdict(), vms=vms[row.id])
        for row in tx.query(_IDLE_VMS, **some):
            vms[row.job_id].append(SimpleNamespace(**row._asdict(), job=jobs.get(row.job_id)))
    return {job.id: job for job in jobs.values() if len(job.vms) == job.spec.count}


def _launch(tx: Transaction, vm: Any, host: str) -> None:
    vm.host, vm.charged_since = host, tx.now
    reconcile.change(tx, vm, State.STARTING)
    vm.bookings = [SimpleNamespace(vm_id=vm.id, host=host, active=True, saved_mib=0, serial=0)]
    vm.operation = operation = SimpleNamespace(**_UNSET, vm=vm)
    operation.id, operation.vm_id, operation.occupies = orders.draw_id(tx), vm.id, vm.id
    operation.kind, operation.state = OperationKind.START, OperationState.PENDING
    operation.action, operation.host, operation.details = Action.START, host, Details()
    operation.created_at, operation.failures = tx.now, 0
    orders.renumber(tx, vm.operation)
    dispatch.send(tx, vm.operation)


def _store(tx: Transaction, jobs: Sequence[Any]) -> None:
    vms, execute = [vm for job in jobs for vm in job.vms], tx.session.connection().execute
    for table, records, names in ((Job, jobs, _JOB_CHANGES), (Vm, vms, _VM_CHANGES)):
        rows = [{"key": record.id, **_pick(record, names)} for record in records]
        execute(update(table).where(table.id == bindparam("key")), rows)
    execute(insert(Booking), [vars(vm.bookings[0]) for vm in vms])
    execute(insert(Operation), [_pick(vm.operation, _OPERATION_COLUMNS) for vm in vms])


def _pick(record: Any, names: Iterable[str]) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}
