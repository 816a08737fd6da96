"""The faults to inject. Each method is one, and returns how to repair it if it lasts."""

import errno
from pathlib import Path

from tests.fakes.faults import Killed, Moment
from tests.faults.simulation.failover import DatabaseFailover
from vmq.control.catalog import templates
from vmq.messaging.reports import Cause
from vmq_workers.virt.hypervisor import DomainState, HypervisorError

_READS = (
    *("exists", "listing", "space", "mounting", "read", "touch"),
    *("node", "list_domains", "counters", "domain", "migration"),
)
_WRITES = ("write", "make_folder", "rename", "sync", "create", "rebase", "flatten", "link")


class FaultInjector:
    ALL = (
        *("guest_powers_off", "guest_crashes", "guest_writes", "guest_ignores_the_button"),
        *("guest_is_paused_outside", "storage_fails", "device_breaks"),
        *("worker_dies", "worker_dies_in_a_step", "libvirt_fails", "libvirt_keeps_failing"),
        *("libvirtd_goes_away", "write_fails", "disk_fills", "host_reboots_without_its_share"),
        *("host_is_cut_off", "host_reboots", "host_dies", "host_clock_jumps"),
        *("control_dies", "control_clock_is_off", "broker_is_wiped", "broker_goes_away"),
        "store_goes_away",
    )
    OF_TEMPLATES = ("template_is_damaged", "guests_do_not_answer", "template_is_removed")
    OFTEN = ("worker_dies_in_a_step", "libvirt_fails", "host_dies", "guest_powers_off")

    def __init__(self, cluster, auditor):
        self.cluster = cluster
        self._destroy_requested = auditor.destroy_requested
        self.random = cluster.random
        self.failover = DatabaseFailover(cluster)
        self._repairs = []

    def inject(self, name):
        cluster = self.cluster
        busy = [cluster.hosts[booking.host] for booking in cluster.bookings()]
        host = self.random.choice([*busy, *cluster.hosts.values()])
        cluster.log(f"FAULT {name.replace('_', ' ')} ({host.name})")
        cluster.counts[f"fault: {name.replace('_', ' ')}"] += 1
        if repair := getattr(self, name)(host):
            lasts_s = self.random.choice((70, 150, 400) if name == "host_dies" else (1, 20, 100))
            self._repairs.append((cluster.clock.now + lasts_s, f"{name} ({host.name})", repair))

    def repair(self, *, everything=False):
        for entry in list(self._repairs):
            due, name, repair = entry
            if everything or due <= self.cluster.clock.now:
                self._repairs.remove(entry)
                self.cluster.log(f"repaired: {name.replace('_', ' ')}")
                repair()
        if everything:
            self.cluster.control_dies_in = None
            for host in self.cluster.hosts.values():
                host.faults.watcher = None

    # Guests

    def guest_powers_off(self, _):
        for host, guest in self._a_running_guest():
            host.hypervisor.end_guest(guest.vm.id, DomainState.POWERED_OFF)

    def guest_crashes(self, _):
        for host, guest in self._a_running_guest():
            host.hypervisor.end_guest(guest.vm.id, DomainState.CRASHED, Cause.PANIC)

    def guest_is_paused_outside(self, _):
        for host, guest in self._a_running_guest():
            host.hypervisor.pause_guest(guest.vm.id, self.random.choice((None, Cause.WATCHDOG)))

    def guest_writes(self, _):
        for host, guest in self._a_running_guest():
            self._write(host, guest)

    def _write(self, host, guest):
        disk = host.files.get(guest.paths.overlay)
        # A destroy may reach a shared disk before it reaches the guest.
        if disk is not None or guest.vm.job_id not in self._destroy_requested:
            assert disk is not None, f"{guest.vm.id} runs without a disk"
            host.hypervisor.write(guest.vm.id, b"w")

    def _all_write(self, host):
        for there, guest in self.cluster.guests():
            if there is host and guest.state is DomainState.RUNNING:
                self._write(host, guest)

    def guest_ignores_the_button(self, host):
        host.hypervisor.obeys_power_button = False

    def _a_running_guest(self):
        running = [each for each in self.cluster.guests() if each[1].state is DomainState.RUNNING]
        for host, guest in self.random.sample(running, min(len(running), 1)):
            self.cluster.log(f"  it is {guest.vm.id[:4]} on {host.name}")
            yield host, guest

    # Templates

    def template_is_damaged(self, host):
        for path in map(Path, host.files.paths()):
            if path.name == "memory" and path.parent.parent.name == "templates":
                host.files.delete(path)

    def guests_do_not_answer(self, host):
        host.hypervisor.shell_answers = {
            self.random.choice(("booted", "template", "identity")): None
        }
        return host.hypervisor.shell_answers.clear

    def template_is_removed(self, host):
        with self.cluster.plane.write() as tx:
            admin = self.cluster.callers["admin"]
            for each in templates.list_templates(tx, admin):
                if each.host == host.name and each.built_at:
                    templates.remove(tx, admin, each.id)

    # Workers and libvirt

    def worker_dies(self, host):
        if host.is_on:
            host.restart_worker()

    def worker_dies_in_a_step(self, host):
        self._fail_in_a_coming_call(host, Killed(), lambda part, call: call not in _READS, 12)

    def libvirt_fails(self, host):
        reads_too = self.random.random() < 0.3

        def applies(part, call):
            return part == "hypervisor" and (reads_too or call not in _READS)

        self._fail_in_a_coming_call(host, HypervisorError("libvirt: an error"), applies, 5)

    def libvirt_keeps_failing(self, host):
        calls = ("start", "start", "save", "restore_paused", "destroy", "undefine", "unpause")
        calls += ("clone_paused", "open_shell") * self.cluster.has_warm_jobs
        broken, when = f"hypervisor.{self.random.choice(calls)}", self.random.choice(list(Moment))
        self.cluster.log(f"  {when.name.lower()} {broken}")

        def watch(call, moment):
            if (call, moment) == (broken, when):
                raise HypervisorError("libvirt: the same error")

        host.faults.watcher = watch
        return lambda: setattr(host.faults, "watcher", None)

    def libvirtd_goes_away(self, host):
        host.hypervisor.is_up = False
        host.hypervisor.restart_daemon()
        return lambda: setattr(host.hypervisor, "is_up", host.is_on)

    def write_fails(self, host):
        error = OSError(errno.ENOSPC, "No space left on device")
        self._fail_in_a_coming_call(host, error, lambda part, call: call in _WRITES, 8)

    def disk_fills(self, host):
        volume = self.cluster.shared_volume if host.settings.shared_storage else host.volume
        volume.size_bytes = 0
        self._all_write(host)
        return lambda: setattr(volume, "size_bytes", type(volume).size_bytes)

    def storage_fails(self, host):
        host.hypervisor.has_io_errors = True
        self._all_write(host)
        return lambda: setattr(host.hypervisor, "has_io_errors", False)

    def device_breaks(self, host):
        if not host.pci_bus.present:
            return None
        host.hypervisor.broken_functions.add(self.random.choice(host.pci_bus.present).address)

        def mend():
            host.hypervisor.broken_functions.clear()
            self.worker_dies(host)

        return mend

    def _fail_in_a_coming_call(self, host, error, applies, max_calls):
        """Raise the error just before or just after one of the next few calls."""
        left = self.random.randrange(max_calls)

        def watch(call, moment):
            nonlocal left
            if applies(*call.split(".")) and (left := left - 1) < 0:
                host.faults.watcher = None
                self.cluster.log(f"  {error!r} {moment.name.lower()} {call} on {host.name}")
                self.cluster.counts[f"injected: {type(error).__name__} {moment.name.lower()}"] += 1
                raise error

        host.faults.watcher = watch

    # Hosts

    def host_is_cut_off(self, host):
        host.cut_off()
        return host.reconnect

    def host_reboots(self, host):
        if host.is_on:
            host.cut_power()
            host.power_on()

    def host_reboots_without_its_share(self, host):
        if not (host.is_on and host.shared):
            return None
        host.cut_power()
        host.unmount_share()
        host.power_on()
        return host.mount_share

    def host_dies(self, host):
        if not host.is_on:
            return None
        host.cut_power()
        return host.power_on

    def host_clock_jumps(self, host):
        host.clock.skew_s = self.random.choice((-86_400, -3600, -30, 30, 3600, 86_400))

    # The control plane, the store and the broker

    def control_dies(self, _):
        self.cluster.control_dies_in = self.random.randrange(6)

    def control_clock_is_off(self, _):
        self.cluster.control_skew_s = self.random.choice((-90, -5, 5, 90))
        return lambda: setattr(self.cluster, "control_skew_s", 0.0)

    def store_goes_away(self, _):
        self.cluster.api_storage.is_away = True
        return lambda: setattr(self.cluster.api_storage, "is_away", False)

    def database_fails_over(self, _):
        self.failover.begin()
        return self.failover.promote

    def broker_is_wiped(self, _):
        self.cluster.broker.wipe()

    def broker_goes_away(self, _):
        self.cluster.broker.is_up = False
        return lambda: setattr(self.cluster.broker, "is_up", True)
