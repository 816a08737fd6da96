"""The columns of the VMs with which heartbeats are compared, remembered until their jobs change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import bindparam, case, exists, select

from vmq.control.core.loading import IDS, in_batches
from vmq.control.core.transaction import Transaction
from vmq.messaging.orders import Action
from vmq.messaging.reports import Cause
from vmq.model.states import ALIVE, State
from vmq.store.tables import Job, Operation, Vm

_AWAITS_POWER_OFF = exists().where(Operation.occupies == Vm.id, Operation.action == Action.SHUTDOWN)
_COLUMNS = (
    select(Vm.id, Vm.state, Vm.addresses, Vm.pause_cause, Vm.is_mute)
    .add_columns(case((Vm.state == State.STOPPING, _AWAITS_POWER_OFF)))
    .where(Vm.id.in_(IDS))
)
_CHANGED = select(Vm.id, Job.change).join(Vm.job).where(Job.change > bindparam("change"))


class KnownVm(NamedTuple):
    state: State
    addresses: tuple[str, ...]
    pause_cause: Cause | None
    is_mute: bool
    is_shutting_down: bool | None


@dataclass
class _Remembered:
    """Only a transaction that has the writers' lock may use it."""

    epoch: int | None = None
    change: int = 0
    vms: dict[str, KnownVm] = field(default_factory=dict)


def read(tx: Transaction, ids: Collection[str]) -> Mapping[str, KnownVm]:
    rows = (row for batch in in_batches(ids) for row in tx.query(_COLUMNS, **batch))
    return {row[0]: KnownVm._make(row[1:]) for row in rows}


def recall(tx: Transaction, ids: Collection[str]) -> Mapping[str, KnownVm]:
    """Like `read`, but it reconciles the jobs, and then reads only the VMs that have changed."""
    tx.reconcile_jobs()
    memory, uncommitted = tx.shared(_Remembered), set()
    if not tx.follows(memory.epoch, memory.change):
        memory.epoch, memory.change, memory.vms = tx.cluster.epoch, tx.last_change, {}
    for vm, change in tx.query(_CHANGED, change=memory.change):
        memory.vms.pop(vm, None)
        if change > tx.last_change:
            uncommitted.add(vm)
    memory.change = tx.last_change

    found = {vm: memory.vms[vm] for vm in ids if vm in memory.vms}
    new = read(tx, [vm for vm in ids if vm not in found])
    # A shutdown goes on to its next order without a change of its job.
    memory.vms |= {
        vm: row for vm, row in new.items() if row.state in ALIVE and vm not in uncommitted
    }
    return {**found, **new}
