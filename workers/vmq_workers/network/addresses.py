"""Learns guests' IPv4 addresses from the DHCP and ARP traffic on their bridges.

A guest can claim any address, so an address tells people where to connect and proves nothing.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from vmq_workers.network.capture import Capture
from vmq_workers.network.frames import Evidence, ObservedAddress, read_frame

log = logging.getLogger(__name__)

MAX_CLAIMS = 8


@dataclass(frozen=True, slots=True)
class InterfaceAddresses:
    """What is known of one guest interface."""

    bridge: str
    lease: str | None = None
    claims: tuple[str, ...] = ()

    @property
    def addresses(self) -> tuple[str, ...]:
        return (self.lease, *self.claims) if self.lease else self.claims

    def after(self, observed: ObservedAddress) -> Self:
        if observed.evidence is Evidence.LEASE and observed.address != self.lease:
            # The guest has been reconfigured, and will claim again any address that it keeps.
            return replace(self, lease=observed.address, claims=())
        # Evicting old claims instead would let a guest cause changes without end.
        if observed.address in self.addresses or len(self.claims) == MAX_CLAIMS:
            return self
        return replace(self, claims=(*self.claims, observed.address))


class AddressWatcher:
    """Safe in any thread. `on_change` is given a MAC, in a thread of the watcher's."""

    def __init__(self, on_change: Callable[[str], None]) -> None:
        self._on_change = on_change
        self._lock = threading.Lock()
        self._interfaces: dict[str, InterfaceAddresses] = {}
        self._captures: dict[str, Capture] = {}
        self._may_capture = True

    def watch(self, bridge: str, mac: str) -> None:
        """Call this before the guest starts. Calling it again changes nothing."""
        with self._lock:
            known = self._interfaces.get(mac.lower())
            if known and known.bridge == bridge:
                return
            self._interfaces[mac.lower()] = InterfaceAddresses(bridge)
            if known:
                self._release(known.bridge)
            if self._may_capture and bridge not in self._captures:
                self._capture(bridge)

    def forget(self, mac: str) -> None:
        with self._lock:
            if interface := self._interfaces.pop(mac.lower(), None):
                self._release(interface.bridge)

    def addresses(self, mac: str) -> tuple[str, ...]:
        """The leased address comes first."""
        interface = self._interfaces.get(mac.lower())
        return interface.addresses if interface else ()

    def close(self) -> None:
        with self._lock:
            captures, self._captures = self._captures, {}
            self._may_capture = False
        for capture in captures.values():
            capture.stop()
            capture.join()

    def _capture(self, bridge: str) -> None:
        try:
            self._captures[bridge] = Capture(bridge, partial(self._learn, bridge))
        except PermissionError:
            self._may_capture = False
            log.warning(
                "guests' addresses will come from libvirt's leases alone, since this worker may "
                "not capture on %s; give it CAP_NET_RAW to learn the others",
                bridge,
            )

    def _release(self, bridge: str) -> None:
        in_use = {interface.bridge for interface in self._interfaces.values()}
        if bridge in self._captures and bridge not in in_use:
            self._captures.pop(bridge).stop()

    def _learn(self, bridge: str, frame: bytes) -> None:
        if not (observed := read_frame(frame)):
            return
        with self._lock:
            before = self._interfaces.get(observed.mac)
            if not before or before.bridge != bridge:
                return
            after = self._interfaces[observed.mac] = before.after(observed)
        if after.addresses != before.addresses:
            self._on_change(observed.mac)
