"""Learns how fast each host saves and restores memory, which reservations depend on."""

from vmq.messaging.reports import Outcome
from vmq.store.tables import Vm

_WEIGHT = 0.3


def updated_rate(known_mib_s: float | None, vm: Vm, outcome: Outcome) -> float | None:
    """Follow a slower rate at once, and a faster one by degrees."""
    duration_s = outcome.result.duration_s
    if outcome.error or duration_s is None or duration_s <= 0:
        return known_mib_s
    rate = vm.job.size.memory_mib / duration_s
    before = known_mib_s or rate
    return min(rate, before + _WEIGHT * (rate - before))
