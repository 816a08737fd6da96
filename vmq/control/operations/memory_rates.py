"""Learns how fast each host saves and restores memory, which the planner depends on."""

from sqlalchemy import bindparam, select

from vmq.control.core.transaction import Transaction
from vmq.messaging.reports import Outcome
from vmq.model.hosts import ASSUMED_MEMORY_MIB_S
from vmq.model.operations import OperationState
from vmq.store.tables import Job, Operation, Vm

_WEIGHT = 0.3

_OTHERS_SINCE = (
    select(Job.size)
    .join(Vm, Vm.job_id == Job.id)
    .join(Operation, Operation.vm_id == Vm.id)
    .where(Operation.host == bindparam("host"), Operation.action == bindparam("action"))
    .where(Operation.id != bindparam("operation"))
    .where((Operation.state == OperationState.PENDING) | (Operation.ended_at > bindparam("since")))
)


def updated_rate(
    tx: Transaction, known_mib_s: float | None, operation: Operation, outcome: Outcome
) -> float | None:
    """Follow a slower rate at once, and a faster one by degrees.

    The rate is the whole host's. A VM that shared the disk with others shows only that the rate
    lies between its own and that of them all.
    """
    duration_s = outcome.result.duration_s
    if outcome.error or duration_s is None or duration_s <= 0:
        return known_mib_s
    which = {"host": operation.host, "action": operation.action, "operation": operation.id}
    # Without a flush: one that has ended in this transaction counts as it did while it was pending.
    others = tx.session.connection().execute(_OTHERS_SINCE, which | {"since": tx.now - duration_s})
    own_mib = operation.vm.job.size.memory_mib
    all_mib = own_mib + sum(size.memory_mib for (size,) in others)
    rate: float = min(
        max(known_mib_s or ASSUMED_MEMORY_MIB_S, own_mib / duration_s), all_mib / duration_s
    )
    before = known_mib_s or rate
    return min(rate, before + _WEIGHT * (rate - before))
