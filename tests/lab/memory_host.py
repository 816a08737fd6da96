"""A host of the in-memory cluster: the real worker, its loops, and the faults of its machine."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tests.fakes.faults import Faults, Killed, Moment, injectable
from tests.fakes.host import SHARED_DIR, FakeHost
from tests.fakes.network import FakeApi
from tests.lab.memory_broker import Reports
from vmq.control.operations.kinds.save_image import note_upload
from vmq.messaging.calls import reports_call
from vmq.messaging.envelopes import signing_key
from vmq.messaging.orders import Action
from vmq.model.errors import Unreachable
from vmq.model.vms import ImageFormat, ImageRef
from vmq.store.tables import Operation
from vmq_workers.loops import Loop
from vmq_workers.orders.runner import StepFailed
from vmq_workers.virt.hypervisor import HypervisorError

_LOOPS = ("reports", "heartbeats", "output", "health")


class MemoryHost(FakeHost):
    def __init__(self, cluster, settings, shared=None):
        self.name = settings.name
        self.is_on = True
        self.is_connected = True
        self.power_cuts = 0
        self.ignores_queue = False
        """The worker sends heartbeats, but takes nothing from its queue."""
        self.clock = _HostClock(cluster)
        self.broker = cluster.broker
        self._is_confined = cluster.plane.settings.confine_hosts
        self._loops = {name: Loop(name) for name in _LOOPS}
        faults = Faults()
        super().__init__(
            settings,
            cluster.migration_network,
            faults,
            _Api(cluster, self, faults),
            publisher=_Publisher(self, faults),
            clock=self.clock,
            shared=shared,
        )

    # Faults

    def fail(self, call, *, after=False, error=None, times=1):
        """Make a call such as `hypervisor.start` raise, before or after its effect."""

        def throw():
            if times > 1:
                self.fail(call, after=after, error=error, times=times - 1)
            raise error or HypervisorError(f"libvirt: {call} went wrong")

        self.faults.once(call, Moment.AFTER if after else Moment.BEFORE, throw)

    def cut_off(self):
        """The guests keep running, but the worker reaches neither the broker nor the API."""
        self.is_connected = False

    def reconnect(self):
        self.is_connected = True

    def cut_power(self):
        self.is_on = self.hypervisor.is_up = False
        self.power_cuts += 1
        self.hypervisor.reboot_host()

    def power_on(self):
        self.is_on = self.hypervisor.is_up = True
        self.restart_worker()

    def restart_worker(self, *, lose_ledger=False):
        """A worker that dies as it starts is started again, as systemd would."""
        while True:
            with suppress(Killed, OSError):
                return super().restart_worker(lose_ledger=lose_ledger)
            lose_ledger = False

    # The worker's threads

    @property
    def listens(self):
        return self.is_on and self.is_connected and self.is_admitted and not self.ignores_queue

    @property
    def is_admitted(self):
        url = self.settings.broker_url.get_secret_value()
        return not self._is_confined or self.broker.accepts(url)

    def take(self, step):
        with suppress(StepFailed):  # Celery marks the task as failed
            self._run(lambda: self.worker.handle_step(step.call, _ChainQueue(self, step)))

    def resync(self, request):
        self._run(lambda: self.worker.resync(*request.call.arguments))

    def discard_templates(self, request):
        self._run(lambda: self.worker.discard_templates(*request.call.arguments))

    def flush(self):
        self._loop("reports", self.worker.flush)

    def beat(self):
        self._loop("health", self.worker.check_health)
        self._loop("heartbeats", self.worker.send_heartbeat)

    def ship_output(self):
        self._loop("output", self.worker.ship_output)

    def reach_broker(self):
        if not self.is_connected:
            raise Unreachable("cannot reach the broker")
        if not self.is_admitted:
            raise Unreachable("cannot reach the broker: invalid username-password pair")
        return self.broker

    def _loop(self, name, work):
        if self.is_on:
            self._run(lambda: self._loops[name].run_once(work))

    def _run(self, work):
        worker = self.worker
        try:
            work()
        except Killed:
            if self.is_on and self.worker is worker:
                self.restart_worker()

    # The real state, for assertions

    def in_memory(self):
        """The ids of the VMs whose guests are here."""
        return [vm for vm, guest in self.hypervisor.guests.items() if guest.state.is_active]

    def disk_of(self, vm):
        """The content of a VM's disk, if the VM has a folder here."""
        home = self.settings.state_dir / "vms" / vm
        if self.files.get(home) is None:
            return None
        if self.shared:  # whether or not it is mounted
            disk = self.shared.folders.get(f"{SHARED_DIR}/{vm}", {}).get("disk0.qcow2")
            return disk and disk.data
        return self.files.get(home / "disk0.qcow2")

    def files_of(self, vm):
        """The content of each file beside a VM's disk, whether or not a share is mounted."""
        folder = f"{SHARED_DIR if self.shared else self.settings.state_dir / 'vms'}/{vm}"
        if self.shared:
            return {name: each.data for name, each in self.shared.folders.get(folder, {}).items()}
        paths = (Path(path) for path in self.files.paths() if path.startswith(f"{folder}/"))
        return {path.name: self.files.get(path) for path in paths}

    def leftovers(self):
        """Every domain, and every file of a VM."""
        files = [path for path in self.files.paths() if re.search("/(vms|shared|swtpm)/", path)]
        return [*self.hypervisor.guests, *files]


class _HostClock:
    def __init__(self, cluster):
        self.skew_s = 0.0
        self._clock = cluster.clock
        self.on_sleep = lambda: None
        """What else happens while a step waits."""

    def time(self):
        return self._clock.now + self.skew_s

    def monotonic(self):
        return self._clock.now

    def sleep(self, span_s, /):
        self._clock.sleep(span_s)
        self.on_sleep()


class _Publisher:
    PART = "publisher"

    def __init__(self, host, faults):
        self.faults = faults
        self._host = host

    @injectable
    def publish(self, reports):
        host = self._host
        key = signing_key(host.settings.host_token.get_secret_value())
        call = reports_call(host.name, reports, key)
        host.reach_broker().put(Reports(host.name, tuple(reports), *call.arguments))


class _ChainQueue:
    """The host's queue in the `MemoryBroker`. What Celery would hold through an outage is lost."""

    def __init__(self, host, step):
        self._host = host
        self._step = step

    def push_front(self, call):
        self._host.reach_broker().put_first(replace(self._step, call=call))

    def push_back(self, call):
        with suppress(Unreachable):
            self._host.reach_broker().put(replace(self._step, call=call))

    retry = push_back


class _Api(FakeApi):
    """Keeps each operation's files apart, and records a saved image, as the real one does."""

    def __init__(self, cluster, host, faults):
        super().__init__(cluster.api_storage, faults)
        self._cluster = cluster
        self._host = host

    def get_file(self, operation, name):
        return super().get_file(operation, f"{operation}/{name}")

    def put_file(self, operation, name, size_bytes, blocks):
        sent = super().put_file(operation, f"{operation}/{name}", size_bytes, blocks)
        if name.startswith("image"):
            self._storage.images[sent.sha256] = self._storage.files[f"{operation}/{name}"]
            with self._cluster.plane.write() as tx:
                row = tx.session.get(Operation, operation)
                if row and row.payload and row.action == Action.SAVE_IMAGE:
                    note_upload(row, ImageRef(sent.sha256, ImageFormat.QCOW2, sent.size_bytes))
        return type(sent)(name, sent.size_bytes, sent.sha256)

    def _connect(self, server):
        if not self._host.is_connected:
            raise Unreachable(f"cannot reach the {server}")
        super()._connect(server)
