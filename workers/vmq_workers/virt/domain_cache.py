"""Describes vmq's domains, and caches what a running domain's XML says."""

from dataclasses import replace

import libvirt

from vmq_workers.virt.hypervisor import Domain, DomainState
from vmq_workers.virt.reading import is_ours, read_domain, read_state


class DomainCache:
    def __init__(self) -> None:
        self._signalled: set[str] = set()
        self._running: dict[str, tuple[int, Domain]] = {}
        """Each with libvirt's id for this run of the domain, during which its XML holds."""

    def describe(self, handle: libvirt.virDomain) -> Domain | None:
        """Return None for a domain that is not ours."""
        vm = handle.UUIDString()
        run, known = self._running.get(vm, (None, None))
        if run != handle.ID():
            known = None
        if known is None and not is_ours(handle):
            return None
        state = read_state(handle)
        # To libvirt, a QEMU that was told to quit, as when its host shuts down, has powered off.
        if state is DomainState.POWERED_OFF and vm in self._signalled:
            state = DomainState.CRASHED
        domain = replace(known, state=state) if known else read_domain(handle, state)
        if state is DomainState.RUNNING and handle.ID() >= 0:
            self._running[vm] = handle.ID(), domain
        return domain

    def mark_signalled(self, vm: str) -> None:
        self._signalled.add(vm)

    def mark_stopped(self, vm: str) -> None:
        self._running.pop(vm, None)

    def forget(self, vm: str) -> None:
        self._signalled.discard(vm)
        self.mark_stopped(vm)
