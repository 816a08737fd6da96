"""Works out a VM's state, from libvirt, the host's folders and the ledger."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vmq.messaging.reports import Cause, ObservedState, Power
from vmq_workers.layout import MEMORY, Layout
from vmq_workers.ports import Ports
from vmq_workers.storage.ledger import Ledger, Record
from vmq_workers.storage.share import Share
from vmq_workers.virt.hypervisor import Domain, DomainList, DomainState, Nic

ALIVE = (Power.RUNNING, Power.PAUSED)


class DomainObserver:
    def __init__(
        self,
        ports: Ports,
        layout: Layout,
        ledger: Ledger,
        share: Share,
        on_change: Callable[[str], None],
    ) -> None:
        self._ports = ports
        self._layout = layout
        self._ledger = ledger
        self._share = share
        self._on_change = on_change
        self._retrying: set[str] = set()
        self._watched: dict[str, tuple[Nic, ...]] = {}
        self._watching = threading.Lock()

    def observe(self, vm: str) -> ObservedState:
        while True:
            record = self._ledger.get(vm)
            if observed := self._state_of(record, self._ports.hypervisor.domain(vm)):
                return observed

    def observe_all(self) -> tuple[tuple[ObservedState, ...], DomainList]:
        records = self._ledger.records()
        listed = self._ports.hypervisor.list_domains()
        known = (vm for vm, record in records.items() if record.power is not Power.ABSENT)
        vms = {*known, *listed.domains, *self._ports.files.listing(self._layout.homes)}
        vms.discard(self._layout.self_test_vm)
        states = (
            self._state_of(records.get(vm) or Record(vm), listed.domains.get(vm))
            or self.observe(vm)
            for vm in sorted(vms)
        )
        return tuple(seen for seen in states if seen.power is not Power.ABSENT), listed

    @contextmanager
    def retrying(self, vm: str) -> Iterator[None]:
        """Meanwhile a paused guest counts as paused even if it runs, since it may stop at once."""
        self._retrying.add(vm)
        try:
            yield
        finally:
            self._retrying.discard(vm)

    def owner_of(self, mac: str) -> str | None:
        watched = self._watched.copy().items()
        return next((vm for vm, nics in watched if any(nic.mac == mac for nic in nics)), None)

    def _state_of(self, record: Record, domain: Domain | None) -> ObservedState | None:
        """Return None if a step has changed the record meanwhile: `domain` may then be stale."""
        vm, power = record.vm, self._power_of(record, domain)
        cause = _cause_of(record, domain, power)
        if not self._ledger.update_if_unchanged(record, power=power, cause=cause):
            return None
        if _is_news(record, power, cause):
            self._on_change(vm)
        nics = domain.nics if domain and domain.state.is_active else ()
        self._watch(vm, nics)
        if domain is None:
            disk = self._layout.paths(vm, 0).overlay
            is_partial = power is Power.OFF and self._has_file(disk) is False
            return ObservedState(vm, power, is_partial=is_partial, cause=cause)
        return ObservedState(
            vm,
            power,
            domain.cpus,
            domain.memory_mib,
            self._addresses(vm, nics),
            domain.hardware,
            cause=cause,
            pci_functions=domain.pci_functions if domain.state.is_active else (),
            is_mute=power in ALIVE and record.boot is not None and record.boot.is_overdue,
        )

    def _power_of(self, record: Record, domain: Domain | None) -> Power:
        match domain and domain.state:
            case DomainState.RUNNING:
                return Power.PAUSED if record.vm in self._retrying else Power.RUNNING
            case DomainState.PAUSED:
                return Power.PAUSED
            case DomainState.IN_TRANSIT:
                return Power.OFF if record.power is Power.ABSENT else record.power
            case None if not self._ports.files.exists(self._layout.homes / record.vm):
                return Power.ABSENT
            case _ if self._is_saved(record):
                return Power.SAVED
            case state if state is DomainState.CRASHED or record.power is Power.CRASHED:
                return Power.CRASHED
            case state if state is DomainState.POWERED_OFF or record.power not in ALIVE:
                return Power.OFF
            case _:
                # A step that is taking the guest out of memory records the new state itself.
                return record.power if record.leaving else Power.CRASHED

    def _is_saved(self, record: Record) -> bool:
        has_memory = self._has_file(self._layout.disks / record.vm / MEMORY)
        return record.power is Power.SAVED if has_memory is None else has_memory

    def _has_file(self, path: Path) -> bool | None:
        """None while the shared storage is away, and with it the files that VMs do have."""
        return None if self._share.problem() else self._ports.files.exists(path)

    def _watch(self, vm: str, nics: tuple[Nic, ...]) -> None:
        with self._watching:
            if nics == self._watched.get(vm, ()):
                return
            for nic in self._watched.pop(vm, ()):
                self._ports.addresses.forget(nic.mac)
            if nics:
                self._watched[vm] = nics
            for nic in nics:
                if nic.bridge:
                    self._ports.addresses.watch(nic.bridge, nic.mac)

    def _addresses(self, vm: str, nics: tuple[Nic, ...]) -> tuple[str, ...]:
        found = [address for nic in nics for address in self._ports.addresses.addresses(nic.mac)]
        if any(nic.has_leases for nic in nics):
            found += self._ports.hypervisor.leases(vm)
        return tuple(dict.fromkeys(found))


def _cause_of(record: Record, domain: Domain | None, power: Power) -> Cause | None:
    """Where libvirt gives none, the one on record holds for as long as the state does."""
    if power not in (Power.PAUSED, Power.OFF, Power.CRASHED):
        return None
    if domain and (domain.cause or domain.state is DomainState.PAUSED):
        return domain.cause
    return record.cause if power is record.power else None


def _is_news(record: Record, power: Power, cause: Cause | None) -> bool:
    """Whether the guest has changed in a way that no order's outcome is about to report."""
    if record.power not in ALIVE or (power, cause) == (record.power, record.cause):
        return False
    if power in ALIVE:
        return record.completion is not None and not record.unreported
    return power in (Power.OFF, Power.CRASHED)
