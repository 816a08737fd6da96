"""How long starts and shutdowns have lately taken, which estimates add to each job's time."""

from collections import defaultdict
from statistics import median

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.model.operations import OperationKind, OperationState
from vmq.scheduling.virtual.cluster import Overheads
from vmq.store.tables import Operation

_RECENT = (
    select(Operation.kind, Operation.state, Operation.created_at, Operation.ended_at)
    .add_columns(Operation.deadline)
    .order_by(Operation.id.desc())
    .limit(200)
)
_ASSUMED_S = 1.0


def measured_overheads(tx: Transaction) -> Overheads:
    took_s: defaultdict[OperationKind, list[float]] = defaultdict(list)
    for row in tx.query(_RECENT):
        has_succeeded = row.state is OperationState.SUCCEEDED
        if has_succeeded and (row.deadline is None or row.ended_at < row.deadline):
            took_s[row.kind].append(row.ended_at - row.created_at)
    start_s, shutdown_s = (
        median(took_s[kind] or [_ASSUMED_S])
        for kind in (OperationKind.START, OperationKind.SHUTDOWN)
    )
    delay_s = tx.settings.timing.tick_s / 2  # what falls due is noticed at the next tick
    return Overheads(
        start_s=start_s, stop_s=delay_s + shutdown_s, delay_s=delay_s, saving_uses_time=True
    )
