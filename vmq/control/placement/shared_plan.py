"""The explained plan, with its estimates, that the readers in one process share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from vmq.control.core.transaction import Transaction
from vmq.control.planner_input import snapshots
from vmq.control.planner_input.overheads import measured_overheads
from vmq.scheduling import planner
from vmq.scheduling.decisions import Plan
from vmq.scheduling.estimates import FULL_BUDGET, Estimate, estimate
from vmq.scheduling.snapshot import Snapshot
from vmq.store.fair_lock import FairLock

_T = TypeVar("_T")

MAX_AGE_S = 5.0
SMALL_QUEUE, SMALL_CLUSTER = 200, 2000
"""In waiting jobs, and in VMs."""
_WAITING_JOBS_PER_S = 5000
"""A plan may lag by a second more for so many, which keeps planning to a part of the time."""


@dataclass(frozen=True)
class Planned:
    snapshot: Snapshot
    at: float
    budget: float
    plan: Plan
    estimates: Mapping[int, Estimate]
    _derived: dict[object, Any] = field(default_factory=dict)

    @property
    def is_large(self) -> bool:
        snapshot = self.snapshot
        return len(snapshot.waiting) > SMALL_QUEUE or len(snapshot.active) > SMALL_CLUSTER

    @property
    def max_lag_s(self) -> float:
        return MAX_AGE_S + len(self.snapshot.waiting) // _WAITING_JOBS_PER_S

    def serves(self, now: float, budget: float, max_age_s: float) -> bool:
        return abs(now - self.at) < max_age_s and self.budget >= budget

    def derive(self, tx: Transaction, make: Callable[[Transaction, "Planned"], _T]) -> _T:
        """On a large cluster this is made once, and so lags as the plan does."""
        if not self.is_large:
            return make(tx, self)
        if make not in self._derived:
            self._derived[make] = make(tx, self)
        derived: _T = self._derived[make]
        return derived


@dataclass
class _Shared:
    planning: FairLock = field(default_factory=FairLock)
    last: Planned | None = None


def current(tx: Transaction, budget: float = FULL_BUDGET) -> Planned:
    """A plan of the cluster as this transaction sees it. Readers that come together plan once."""
    shared, snapshot = tx.shared(_Shared), snapshots.build_snapshot(tx)
    with shared.planning:
        last = shared.last
        if not (last and last.serves(tx.now, budget, MAX_AGE_S) and last.snapshot == snapshot):
            shared.last = last = make(tx, snapshot, budget)
        return last


def recent(tx: Transaction) -> Planned:
    """For pages that refresh: a large cluster always changes, so its plan may lag.

    While one reader makes the next plan, the others go on with the last.
    """
    shared = tx.shared(_Shared)
    if (last := shared.last) is None or not last.is_large:
        return current(tx)
    if last.serves(tx.now, FULL_BUDGET, last.max_lag_s * (2 if shared.planning.locked() else 1)):
        return last
    with shared.planning:
        if shared.last is None or not shared.last.serves(tx.now, FULL_BUDGET, last.max_lag_s):
            shared.last = make(tx, snapshots.build_snapshot(tx))
        return shared.last


def make(tx: Transaction, snapshot: Snapshot, budget: float = FULL_BUDGET) -> Planned:
    plan = planner.plan(snapshot, tx.now, explain=True)
    if tx.settings.wiki.is_on:
        return Planned(snapshot, tx.now, budget, plan, {})
    estimates = estimate(snapshot, tx.now, plan, measured_overheads(tx), budget)
    return Planned(snapshot, tx.now, budget, plan, estimates)
