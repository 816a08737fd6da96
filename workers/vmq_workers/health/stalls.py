"""Lets guests go on that QEMU has paused because the host's storage failed them."""

from vmq.messaging.reports import STORAGE_CAUSES, Cause, Power
from vmq.model.units import MINUTE_S
from vmq_workers.health.readiness import Readiness
from vmq_workers.ports import Ports
from vmq_workers.reporting.observer import DomainObserver
from vmq_workers.storage.ledger import Ledger

_TRIAL_S = 0.5
"""QEMU repeats the failed request at once, and pauses the guest again if that fails too."""
_RETRY_S = MINUTE_S / 2


class Stalls:
    def __init__(
        self, ports: Ports, ledger: Ledger, observer: DomainObserver, readiness: Readiness
    ) -> None:
        self._ports = ports
        self._ledger = ledger
        self._observer = observer
        self._readiness = readiness
        self._retry_at: dict[str, float] = {}

    def due(self) -> list[str]:
        """The stalled guests that are worth a try now."""
        now = self._ports.clock.monotonic()
        self._retry_at = {vm: at for vm, at in self._retry_at.items() if at > now}
        stalled = [
            record.vm
            for record in self._ledger.records().values()
            if record.power is Power.PAUSED and record.cause in STORAGE_CAUSES
            if record.vm not in self._retry_at and not (record.leaving or record.arriving)
        ]
        return [] if stalled and self._readiness.lack_of_space() else stalled

    def retry(self, vm: str) -> Cause | None:
        """Unpause the guest if it is stalled. Return the cause if it is stalled all the same."""
        cause = self.cause_of(vm)
        if cause is None or (cause is Cause.NO_SPACE and self._readiness.lack_of_space()):
            return cause
        with self._observer.retrying(vm):
            self._ports.hypervisor.unpause(vm)
            self._ports.clock.sleep(_TRIAL_S)
        if cause := self.cause_of(vm):
            self._retry_at[vm] = self._ports.clock.monotonic() + _RETRY_S
        return cause

    def cause_of(self, vm: str) -> Cause | None:
        """None unless the guest is stalled."""
        seen = self._observer.observe(vm)
        return seen.cause if seen.power is Power.PAUSED and seen.cause in STORAGE_CAUSES else None
