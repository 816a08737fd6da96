"""Describes vmq's domains, and caches what a running domain's XML says."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import libvirt

from vmq.messaging.reports import Cause
from vmq_workers.virt.hypervisor import Domain, DomainState
from vmq_workers.virt.reading import is_ours, read_domain
from vmq_workers.virt.states import read_state


class DomainCache:
    def __init__(self) -> None:
        self._crashes: dict[str, Cause] = {}
        """What only libvirt's events say of how a guest went down."""
        self._running: dict[str, tuple[int, Domain]] = {}
        """Each with libvirt's id for this run of the domain, during which its XML holds."""
        self._transferring: set[str] = set()

    def describe(self, handle: libvirt.virDomain) -> Domain | None:
        """Return None for a domain that is not ours."""
        vm = handle.UUIDString()
        known = self.last_seen(handle)
        if known is None and not is_ours(handle):
            return None
        state, cause = read_state(handle, is_transferring=vm in self._transferring)
        # To libvirt, a QEMU that was told to quit, as when its host shuts down, has powered off.
        if state in (DomainState.POWERED_OFF, DomainState.CRASHED) and vm in self._crashes:
            state, cause = DomainState.CRASHED, self._crashes[vm]
        domain = replace(known or read_domain(handle, state), state=state, cause=cause)
        if state is DomainState.RUNNING and handle.ID() >= 0:
            self._running[vm] = handle.ID(), domain
        return domain

    def last_seen(self, handle: libvirt.virDomain) -> Domain | None:
        """The domain as it was described during its present run, without a call to libvirt."""
        run, known = self._running.get(handle.UUIDString(), (None, None))
        return known if run == handle.ID() else None

    @contextmanager
    def transferring(self, vm: str) -> Iterator[None]:
        """Around a save or a migration, of which libvirt could tell only by asking a busy QEMU."""
        self._transferring.add(vm)
        try:
            yield
        finally:
            self._transferring.discard(vm)

    def mark_crashed(self, vm: str, cause: Cause) -> None:
        """The first cause stands, since QEMU's end follows from any other."""
        self._crashes.setdefault(vm, cause)

    def mark_stopped(self, vm: str) -> None:
        self._running.pop(vm, None)

    def forget(self, vm: str) -> None:
        self._crashes.pop(vm, None)
        self.mark_stopped(vm)
