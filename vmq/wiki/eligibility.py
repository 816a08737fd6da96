"""Which waiting jobs vmq would let Maui start, and where.

Maui knows nothing of quotas or of `--where`, and defers a job for an hour after one refused start.
So it is offered only starts that would be accepted.
"""

from vmq.control.core.transaction import Transaction
from vmq.control.placement import grants
from vmq.control.planner_input import snapshots
from vmq.scheduling.eligibility import StartOffer, StartOffers


class Eligibility:
    def __init__(self, tx: Transaction) -> None:
        snapshot = grants.future_snapshot(tx, snapshots.build_snapshot(tx))
        self._offers = StartOffers(snapshot, tx.now)
        self._waiting = {} if tx.cluster.recovering else {w.job.id: w for w in snapshot.waiting}

    def offer(self, job_id: int) -> StartOffer | None:
        waiting = self._waiting.get(job_id)
        return None if waiting is None else self._offers.offer(waiting)
