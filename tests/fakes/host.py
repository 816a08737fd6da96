"""A whole host in memory: the real worker on fake parts, with no file, thread or process."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.fakes.faults import Faults
from tests.fakes.files import FakeDiskTool, FakeFiles, Volume
from tests.fakes.hypervisor import SWTPM_DIR, FakeHypervisor
from tests.fakes.migration_network import MigrationNetwork
from tests.fakes.network import FakeAddresses, FakePublisher
from tests.fakes.pci import FakePciBus
from vmq.settings.worker import WorkerSettings
from vmq_workers.ports import Api, Clock, Hook, Mounting, Ports, Publisher
from vmq_workers.storage.ledger import Ledger
from vmq_workers.worker import Worker

STATE_DIR = Path("/state")
SHARED_DIR = Path("/shared")


def host_settings(name: str, **changes: Any) -> WorkerSettings:
    return WorkerSettings(
        **{
            "name": name,
            "host_token": f"token of {name}",
            "broker_url": "redis://",
            "api_url": "http://api.invalid",
            "state_dir": STATE_DIR,
            "libvirt": {"swtpm_dir": SWTPM_DIR},
            "migration": {"libvirt_uri": f"fake://{name}", "migrate_uri": f"tcp://{name}"},
            **changes,
        }
    )


class FakeHost:
    """Nothing happens by itself: call `worker.handle_step`, `flush` and the like.

    After `Killed` has come out of one of them, call `restart_worker`. `close` frees the ledger.
    """

    def __init__(
        self,
        settings: WorkerSettings,
        network: MigrationNetwork,
        faults: Faults,
        api: Api,
        *,
        publisher: Publisher | None = None,
        clock: Clock | None = None,
        shared: Volume | None = None,
        hooks: Sequence[Hook] = (),
    ) -> None:
        clock = clock or network.clock
        self.settings = settings
        self.faults = faults
        self.volume = Volume()
        self.shared = shared
        self.under_share = Volume()
        """What lies at the mount point while the share is not mounted."""
        mounts = {STATE_DIR: self.volume} | ({SHARED_DIR: shared} if shared else {})
        self.files = FakeFiles(clock, faults, mounts)
        self.hypervisor = FakeHypervisor(f"fake://{settings.name}", network, self.files)
        self.addresses = FakeAddresses()
        self.pci_bus = FakePciBus()
        self.ports = Ports(
            clock=clock,
            hypervisor=self.hypervisor,
            files=self.files,
            disk_tool=FakeDiskTool(self.files),
            api=api,
            publisher=publisher or FakePublisher(faults),
            addresses=self.addresses,
            pci_bus=self.pci_bus,
            before_create=hooks,
            after_destroy=hooks,
        )
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self.restart_worker()

    def restart_worker(self, *, lose_ledger: bool = False) -> None:
        if lose_ledger:
            self._database.execute("DROP TABLE records")
        self.hypervisor.migration_errors.clear()
        self.worker = Worker(self.settings, self.ports, Ledger(self._database))
        self.hypervisor.on_changed = self.worker.domain_changed

    def unmount_share(self, mounting: Mounting = Mounting.PLAIN) -> None:
        self.files.mount(SHARED_DIR, self.under_share, mounting)

    def mount_share(self) -> None:
        assert self.under_share.folders == {str(SHARED_DIR): {}}, "it wrote to the mount point"
        self.files.mount(SHARED_DIR, self.shared)

    def close(self) -> None:
        self._database.close()
