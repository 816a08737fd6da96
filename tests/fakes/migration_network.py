"""Live migrations between fake hypervisors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vmq_workers.layout import base_files, lasting_files
from vmq_workers.ports import Clock

if TYPE_CHECKING:
    from tests.fakes.hypervisor import FakeHypervisor


@dataclass
class ActiveMigration:
    """A migration under way. It finishes when the clock has passed `ends_at`."""

    source: "FakeHypervisor"
    destination: "FakeHypervisor"
    ends_at: float
    copy_disks: bool


class MigrationNetwork:
    """What lets hypervisors reach each other, by their libvirt URIs."""

    def __init__(self, clock: Clock, migration_s: float = 2.5) -> None:
        self.clock = clock
        self.migration_s = migration_s
        self.hypervisors: dict[str, FakeHypervisor] = {}
        self.migrations: dict[str, ActiveMigration] = {}

    def advance(self) -> None:
        for vm, migration in list(self.migrations.items()):
            if vm in self.migrations and self.clock.monotonic() >= migration.ends_at:
                self._finish(vm, migration)

    def cancel(self, vm: str, error: str) -> None:
        if migration := self.migrations.pop(vm, None):
            migration.source.migration_errors[vm] = error
            migration.destination.vanish(vm)

    def _finish(self, vm: str, migration: ActiveMigration) -> None:
        source, destination = migration.source, migration.destination
        leaving, arriving = source.guests[vm], destination.guests[vm]
        try:
            written = set(lasting_files(leaving.vm)) - set(base_files(leaving.vm).values())
            for name in sorted(written) if migration.copy_disks else ():
                data = source.files.get(leaving.paths.disks / name) or b""
                destination.files.put(arriving.paths.disks / name, data)
            if leaving.vm.platform.tpm:
                destination.put_tpm_state(vm, source.tpm_state(vm))
        except OSError as error:
            self.cancel(vm, str(error))
            return
        del self.migrations[vm]
        arriving.state, arriving.is_persistent = leaving.state, True
        source.remove_tpm_state(vm)
        source.vanish(vm)
