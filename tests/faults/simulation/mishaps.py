"""All that goes wrong. Each method is one fault, and returns how to mend it if it lasts."""

import errno
from contextlib import suppress

from tests.fakes.faults import Killed, Moment
from vmq_workers.virt.hypervisor import DomainState, HypervisorError

_READS = (
    *("exists", "listing", "free_bytes", "read", "touch"),
    *("node", "list_domains", "counters", "domain", "migration"),
)
_WRITES = ("write", "make_folder", "rename", "sync", "create", "rebase", "flatten")


class Mishaps:
    ALL = (
        *("guest_powers_off", "guest_crashes", "guest_writes", "guest_ignores_the_button"),
        *("worker_dies", "worker_dies_in_a_step", "libvirt_errs", "libvirt_keeps_erring"),
        *("libvirtd_goes_away", "write_fails", "disk_fills"),
        *("host_is_cut_off", "host_reboots", "host_dies", "host_clock_jumps"),
        *("control_dies", "control_clock_is_off", "broker_is_wiped", "broker_goes_away"),
    )
    OFTEN = ("worker_dies_in_a_step", "libvirt_errs", "host_dies", "guest_powers_off")

    def __init__(self, world, auditor):
        self.world = world
        self._doomed = auditor.doomed
        self.random = world.random
        self._mends = []

    def strike(self, name):
        world = self.world
        busy = [world.hosts[booking.host] for booking in world.bookings()]
        host = self.random.choice([*busy, *world.hosts.values()])
        world.tell(f"FAULT {name.replace('_', ' ')} ({host.name})")
        world.tally[f"fault: {name.replace('_', ' ')}"] += 1
        if mend := getattr(self, name)(host):
            lasts_s = self.random.choice((70, 150, 400) if name == "host_dies" else (1, 20, 100))
            self._mends.append((world.clock.now + lasts_s, f"{name} ({host.name})", mend))

    def mend(self, *, everything=False):
        for entry in list(self._mends):
            due, name, mend = entry
            if everything or due <= self.world.clock.now:
                self._mends.remove(entry)
                self.world.tell(f"mended: {name.replace('_', ' ')}")
                mend()
        if everything:
            self.world.control_dies_in = None
            for host in self.world.hosts.values():
                host.faults.watcher = None

    # Guests

    def guest_powers_off(self, _):
        for host, guest in self._a_running_guest():
            host.hypervisor.end_guest(guest.vm.id, DomainState.POWERED_OFF)

    def guest_crashes(self, _):
        for host, guest in self._a_running_guest():
            host.hypervisor.end_guest(guest.vm.id, DomainState.CRASHED)

    def guest_writes(self, _):
        for host, guest in self._a_running_guest():
            disk = host.files.get(guest.paths.overlay)
            if disk is None and guest.vm.job_id in self._doomed:
                continue  # a destroy may reach a shared disk before it reaches the guest
            with suppress(OSError):
                host.files.put(guest.paths.overlay, disk + b"w")

    def guest_ignores_the_button(self, host):
        host.hypervisor.obeys_power_button = False

    def _a_running_guest(self):
        running = [each for each in self.world.guests() if each[1].state is DomainState.RUNNING]
        for host, guest in self.random.sample(running, min(len(running), 1)):
            self.world.tell(f"  it is {guest.vm.id[:4]} on {host.name}")
            yield host, guest

    # Workers and libvirt

    def worker_dies(self, host):
        if host.is_on:
            host.restart_worker()

    def worker_dies_in_a_step(self, host):
        self._lie_in_wait(host, Killed(), lambda part, call: call not in _READS, 12)

    def libvirt_errs(self, host):
        reads_too = self.random.random() < 0.3

        def applies(part, call):
            return part == "hypervisor" and (reads_too or call not in _READS)

        self._lie_in_wait(host, HypervisorError("libvirt: an error"), applies, 5)

    def libvirt_keeps_erring(self, host):
        calls = ("start", "start", "save", "restore_paused", "destroy", "undefine", "unpause")
        broken, when = f"hypervisor.{self.random.choice(calls)}", self.random.choice(list(Moment))
        self.world.tell(f"  {when.name.lower()} {broken}")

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
        self._lie_in_wait(host, error, lambda part, call: call in _WRITES, 8)

    def disk_fills(self, host):
        volume = self.world.shared_volume if host.settings.shared_storage else host.volume
        volume.size_bytes = 0
        return lambda: setattr(volume, "size_bytes", type(volume).size_bytes)

    def _lie_in_wait(self, host, error, applies, most_calls):
        """Raise the error just before or just after one of the next few calls."""
        left = self.random.randrange(most_calls)

        def watch(call, moment):
            nonlocal left
            if applies(*call.split(".")) and (left := left - 1) < 0:
                host.faults.watcher = None
                self.world.tell(f"  {error!r} {moment.name.lower()} {call} on {host.name}")
                self.world.tally[f"struck: {type(error).__name__} {moment.name.lower()}"] += 1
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

    def host_dies(self, host):
        if not host.is_on:
            return None
        host.cut_power()
        return host.power_on

    def host_clock_jumps(self, host):
        host.clock.skew_s = self.random.choice((-86_400, -3600, -30, 30, 3600, 86_400))

    # The control plane and the broker

    def control_dies(self, _):
        self.world.control_dies_in = self.random.randrange(6)

    def control_clock_is_off(self, _):
        self.world.control_skew_s = self.random.choice((-90, -5, 5, 90))
        return lambda: setattr(self.world, "control_skew_s", 0.0)

    def broker_is_wiped(self, _):
        self.world.broker.wipe()

    def broker_goes_away(self, _):
        self.world.broker.is_up = False
        return lambda: setattr(self.world.broker, "is_up", True)
