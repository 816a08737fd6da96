"""Live migrations between fake hypervisors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vmq_workers.ports import Clock
from vmq_workers.storage.layout import disk_sizes_mib

if TYPE_CHECKING:
    from tests.fakes.hypervisor import FakeHypervisor


@dataclass
class Flight:
    """A migration under way. It lands when the clock has passed `ends_at`."""

    source: "FakeHypervisor"
    destination: "FakeHypervisor"
    ends_at: float
    copy_disks: bool


class Fabric:
    """What lets hypervisors reach each other, by their libvirt URIs."""

    def __init__(self, clock: Clock, migration_s: float = 2.5) -> None:
        self.clock = clock
        self.migration_s = migration_s
        self.hypervisors: dict[str, FakeHypervisor] = {}
        self.flights: dict[str, Flight] = {}

    def advance(self) -> None:
        for vm, flight in list(self.flights.items()):
            if vm in self.flights and self.clock.monotonic() >= flight.ends_at:
                self._land(vm, flight)

    def cancel(self, vm: str, error: str) -> None:
        if flight := self.flights.pop(vm, None):
            flight.source.migration_errors[vm] = error
            flight.destination.vanish(vm)

    def _land(self, vm: str, flight: Flight) -> None:
        source, destination = flight.source, flight.destination
        leaving, arriving = source.guests[vm], destination.guests[vm]
        try:
            for name in disk_sizes_mib(leaving.vm) if flight.copy_disks else ():
                data = source.files.get(leaving.places.disks / name) or b""
                destination.files.put(arriving.places.disks / name, data)
        except OSError as error:
            self.cancel(vm, str(error))
            return
        del self.flights[vm]
        arriving.state, arriving.is_persistent = leaving.state, True
        source.vanish(vm)
