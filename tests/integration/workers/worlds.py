"""Two hypervisors, fake or real, behind one interface for the contract test."""

import signal
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.fakes.faults import Faults
from tests.fakes.files import FakeDiskTool, FakeFiles, Volume
from tests.fakes.host import STATE_DIR, host_settings
from tests.fakes.hypervisor import FakeHypervisor
from tests.fakes.migration_network import MigrationNetwork
from tests.lab.waiting import wait_for
from vmq.messaging.reports import Cause
from vmq.model.tick import tick_image
from vmq.model.units import HOUR_S
from vmq.settings.worker import Libvirt
from vmq_workers.layout import Layout
from vmq_workers.ports import DiskTool, Files
from vmq_workers.storage.disk_tools import QemuImg
from vmq_workers.storage.files import LocalFiles
from vmq_workers.virt.hypervisor import DomainState, Hypervisor, HypervisorError
from vmq_workers.virt.qemu import Qemu


@dataclass
class Side:
    hypervisor: Hypervisor
    files: Files
    tool: DiskTool
    state_dir: Path
    uris: tuple[str, str]
    changed: list[str]

    def prepare(self, vm):
        layout = Layout(host_settings("any", state_dir=self.state_dir))
        paths = layout.paths(vm.id, 1)
        for folder in (layout.homes, layout.images, layout.output, paths.home):
            self.files.make_folder(folder)
        self.files.write(paths.image(vm.image).path, [tick_image()])
        self.files.write(paths.overlay, ())
        self.tool.create(paths.overlay, vm.disk_mib, paths.image(vm.image))
        return paths

    def boot(self, vm):
        paths = self.prepare(vm)
        self.hypervisor.define(vm, self.hypervisor.node().hardware, paths)
        assert self.state(vm) is DomainState.STOPPED
        self.hypervisor.start(vm.id)
        return paths

    def state(self, vm):
        domain = self.hypervisor.domain(vm.id)
        return domain and domain.state

    def await_migration(self, vm):
        def ended():
            migration = self.hypervisor.migration(vm.id)
            return not migration.is_active and migration

        return wait_for(ended, "the migration to end")


class FakeWorld:
    def __init__(self):
        network, self.sides = MigrationNetwork(time, migration_s=0.5), []
        for uri in ("fake://a", "fake://b"):
            files = FakeFiles(time, Faults(), {STATE_DIR: Volume()})
            hypervisor, changed = FakeHypervisor(uri, network, files), []
            hypervisor.on_changed = changed.append
            self.sides.append(
                Side(hypervisor, files, FakeDiskTool(files), STATE_DIR, (uri, ""), changed)
            )
        self._first, self._network = self.sides[0].hypervisor, network

    @contextmanager
    def holding_migrations(self):
        usual_s, self._network.migration_s = self._network.migration_s, HOUR_S
        yield self._first
        self._network.migration_s = usual_s

    def kill_guest(self, vm):
        self._first.end_guest(vm.id, DomainState.CRASHED, Cause.QEMU_DIED)

    def kill_daemon(self):
        self._first.is_up = False

    def start_daemon(self):
        self._first.restart_daemon()
        self._first.is_up = True

    def close(self):
        self.sides.clear()


class RealWorld:
    def __init__(self, libvirtds):
        self.sides = [self._side(libvirtd.daemon) for libvirtd in libvirtds]
        self.kill_daemon, self.start_daemon = libvirtds[0].kill, libvirtds[0].start
        self._first, self._second = libvirtds[0].daemon, libvirtds[1]

    @contextmanager
    def holding_migrations(self):
        """Yield the source as a restarted worker would see it."""
        self._second.popen.send_signal(signal.SIGSTOP)
        try:
            with closing(self._side(self._first).hypervisor) as restarted:
                yield restarted
        finally:
            self._second.popen.send_signal(signal.SIGCONT)

    def kill_guest(self, vm):
        self._first.guests(f"vmq-{vm.id}")[0].kill()

    def close(self):
        for side in self.sides:
            for vm in side.hypervisor.list_domains().domains:
                for remove in (side.hypervisor.destroy, side.hypervisor.undefine):
                    with suppress(HypervisorError):
                        remove(vm)
            side.hypervisor.close()

    def _side(self, daemon):
        changed, uris = [], (daemon.uri, daemon.migrate_uri)
        hypervisor = Qemu(Libvirt(uri=daemon.uri, accel="tcg"), changed.append, lambda: None)
        files = LocalFiles(daemon.state_dir)
        return Side(hypervisor, files, QemuImg(), daemon.state_dir, uris, changed)
