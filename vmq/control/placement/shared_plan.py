"""The explained plan, with its estimates, that the readers in one process share."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import snapshots
from vmq.control.planner_input.overheads import measured_overheads
from vmq.scheduling import planner
from vmq.scheduling.decisions import Plan
from vmq.scheduling.estimates import FULL_BUDGET, Estimate, estimate
from vmq.scheduling.snapshot import Snapshot

MAX_AGE_S = 5.0
SMALL_QUEUE, SMALL_CLUSTER = 200, 2000
"""In waiting jobs, and in VMs."""


@dataclass(frozen=True)
class Planned:
    snapshot: Snapshot
    at: float
    budget: float
    plan: Plan
    estimates: Mapping[int, Estimate]

    @property
    def is_large(self) -> bool:
        snapshot = self.snapshot
        return len(snapshot.waiting) > SMALL_QUEUE or len(snapshot.active) > SMALL_CLUSTER


@dataclass
class _Shared:
    planning: threading.Lock = field(default_factory=threading.Lock)
    last: Planned | None = None

    def fresh(self, now: float, budget: float) -> Planned | None:
        last = self.last
        return last if last and abs(now - last.at) < MAX_AGE_S and last.budget >= budget else None


def current(tx: Transaction, budget: float = FULL_BUDGET) -> Planned:
    """A plan of the cluster as this transaction sees it. Readers that come together plan once."""
    shared, snapshot = tx.shared(_Shared), snapshots.build_snapshot(tx)
    with shared.planning:
        last = shared.fresh(tx.now, budget)
        if last is None or last.snapshot != snapshot:
            shared.last = last = make(tx, snapshot, budget)
        return last


def recent(tx: Transaction) -> Planned:
    """For pages that refresh: a large cluster always changes, so its plan may lag by seconds."""
    shared = tx.shared(_Shared)
    with shared.planning:
        if (last := shared.last) and last.is_large:
            fresh = shared.fresh(tx.now, FULL_BUDGET)
            shared.last = last = fresh or make(tx, snapshots.build_snapshot(tx), FULL_BUDGET)
            return last
    return current(tx)


def make(tx: Transaction, snapshot: Snapshot, budget: float = FULL_BUDGET) -> Planned:
    plan = planner.plan(snapshot, tx.now, explain=True)
    if tx.settings.wiki.is_on:
        return Planned(snapshot, tx.now, budget, plan, {})
    estimates = estimate(snapshot, tx.now, plan, measured_overheads(tx), budget)
    return Planned(snapshot, tx.now, budget, plan, estimates)
