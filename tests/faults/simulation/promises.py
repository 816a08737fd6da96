"""Holds a cluster to the promises, from the fakes and plain SQL and none of vmq's own logic."""

from collections import Counter, defaultdict

from tests.fakes.guest_shell import is_unready
from tests.faults.simulation.cluster import Size
from tests.faults.simulation.snapshot_promises import SnapshotAuditor
from vmq.control.placement import forecasts
from vmq.messaging.reports import STORAGE_CAUSES

ENDED = ("done", "cancelled", "failed")
TRANSITIONAL = ("starting", "suspending", "resuming", "migrating", "stopping", "unknown")
_NOTHING = Size(0, 0, 0)


class BrokenPromise(AssertionError):
    def __init__(self, promise, how):
        super().__init__(f"promise {promise} is broken: {how}")
        self.promise = promise


def require(promise, holds, how):
    if not holds:
        raise BrokenPromise(promise, how)


class Auditor:
    def __init__(self, cluster):
        self.cluster = cluster
        self.acknowledged = set()
        self.destroy_requested = set()
        """The jobs that someone with the right to has asked to destroy."""
        self.has_restored = False
        self.snapshots = SnapshotAuditor(cluster)
        self._given_secrets = set()
        self._has_run = set()
        self._has_booted = set()
        self._strays = []
        self._kept = {}
        """For each kept VM whose job has been running, the most that its disk has held."""
        self._bookings = set()
        self._was_recovering = False

    def check(self):
        """After every step."""
        cluster = self.cluster
        vms = {vm.id: vm for vm in cluster.vms()}
        bookings, guests = cluster.bookings(), cluster.guests()
        is_recovering = cluster.is_recovering()
        self._check_no_job_is_lost(vms, guests)
        # A start that was taken back has left no disk that could be missed later.
        booked = {booking.vm for booking in bookings}
        self._has_booted -= {vm for vm in vms.keys() - booked if vms[vm].state == "queued"}
        self._check_each_runs_once(guests)
        # What a restore adopts was booked before, by the database that was lost.
        if not (is_recovering or self._was_recovering):
            self._check_limits(vms, bookings)
            self._check_guests_are_booked(vms, bookings, guests)
        elif not is_recovering:
            self._note_strays(vms, bookings)
        self._bookings, self._was_recovering = set(bookings), is_recovering
        self._check_devices(vms, guests)
        self._check_cpus(guests)
        self._check_foreign_domains()
        self._check_kept_disks(vms, guests)
        problem = self.snapshots.problem(vms, has_restored=self.has_restored)
        require(5, not problem, problem)
        self._check_secrets(vms, bookings)

    def _note_strays(self, vms, bookings):
        """Recovery is over. What the backup does not know must stay as it is from here on."""
        hosts, health = self.cluster.hosts.values(), self.cluster.health()
        self._strays = [
            (host, vm)
            for host in hosts
            for vm, guest in host.hypervisor.guests.items()
            if vm not in vms and guest.is_persistent and host.disk_of(vm)
        ]
        # Nobody can tell vmq of a disk that came, since the backup, to a host that is now fenced.
        booked = {(booking.vm, booking.host) for booking in bookings}
        for host in (host for host in hosts if health[host.name] == "fenced"):
            for vm in [vm for vm in self._kept if host.disk_of(vm)]:
                if (vm, host.name) not in booked:
                    del self._kept[vm]

    def note_running(self, guests):
        self._has_run.update(guest.vm.job_id for _, guest in guests)

    def _check_no_job_is_lost(self, vms, guests):
        self.note_running(guests)
        self._has_booted.update(each.vm.id for host, each in guests if not is_unready(host, each))
        missing = self.acknowledged - {vm.job for vm in vms.values()}
        require(1, not missing, f"jobs {sorted(missing)} are gone")
        for vm in vms.values():
            match vm.job_state:
                case "cancelled":
                    is_asked = vm.origin in self.destroy_requested
                    require(1, is_asked, f"nobody cancelled job {vm.job}")
                case "done":
                    require(1, vm.origin in self._has_run, f"job {vm.job} is done, but never ran")
                case "failed":
                    require(4, vm.reason, f"job {vm.job} failed without a cause")

    def _check_each_runs_once(self, guests):
        for vm, count in Counter(guest.vm.id for _, guest in guests).items():
            require(2, count == 1, f"{vm} runs on {count} hosts")
        for host in self.cluster.hosts.values():
            corrupted = host.hypervisor.corruptions
            require(2, not corrupted, f"{corrupted} resumed on a disk that had run on without it")
            lost = host.hypervisor.lost_states
            require(5, not lost, f"{lost} lost the state of its UEFI or TPM, or got an old one")

    def _check_devices(self, vms, guests):
        held = Counter((host.name, each) for host, guest in guests for each in guest.pci_functions)
        for (host, function), count in held.items():
            require(7, count == 1, f"{function} of host {host} is in {count} VMs")
        for _, guest in guests:
            cards = Counter(function[:-2] for function in guest.pci_functions)
            whole = [2] * guest.vm.devices.get("gpu", 0)
            require(7, [*cards.values()] == whole, f"{guest.vm.id} has {guest.pci_functions}")
        if not self.has_restored:
            self._check_allowances(vms)

    def _check_cpus(self, guests):
        """The fake hypervisor would run any CPU, so that this can see it."""
        for host, guest in guests:
            offered, cpu = host.hypervisor.machine.capabilities.cpu, guest.hardware.cpu
            if offered and cpu:
                lacked = cpu.feature_set.difference(offered.features)
                require(3, not lacked, f"{guest.vm.id} runs on {host.name}, without {lacked}")
                wanted = offered.identity if guest.vm.host_cpu else None
                require(3, cpu.identity == wanted, f"{guest.vm.id} has another host's whole CPU")
        refused = self.cluster.sql("SELECT error FROM operations WHERE error LIKE '%lacks the%'")
        require(3, not (errors := refused.fetchall()), f"a VM was sent in vain: {errors}")

    def _check_allowances(self, vms):
        booked = Counter()
        for vm in {booking.vm for booking in self.cluster.bookings() if booking.active}:
            booked[vms[vm].project] += vms[vm].spec["devices"].get("gpu", 0)
        for project, count in (+booked).items():
            allowed = self.cluster.terms[project]["devices"]["gpu"]
            require(3, count <= allowed, f"project {project} has {count} GPUs, of {allowed}")

    def _check_limits(self, vms, bookings):
        if set(bookings) == self._bookings:
            return
        before, after = self._usage(vms, self._bookings), self._usage(vms, bookings)
        for account, used in after.items():
            limits = self._limits(vms, *account)
            for what, old, new, most in zip(
                Size._fields, before[account], used, limits, strict=True
            ):
                fits = most is None or new <= max(old, most)
                require(3, fits, f"{' '.join(account)} has {new} {what} booked, of {most}")

    def _usage(self, vms, bookings):
        """A host pays for each booking, and a project for each VM."""
        usage, of_vm = defaultdict(lambda: _NOTHING), {}
        for booking in bookings:
            size = _size(vms[booking.vm].spec, booking)
            usage["host", booking.host] = _sum(
                usage["host", booking.host],
                size,
                Size(0, 0, booking.saved_mib + booking.snapshots_mib),
            )
            of_vm[booking.vm] = max(size, of_vm.get(booking.vm, _NOTHING))
        for vm_id, size in of_vm.items():
            vm = vms[vm_id]
            for kind in ("cap", "private") if vm.spec["quota"] == "private" else ("cap",):
                usage[kind, vm.project] = _sum(usage[kind, vm.project], size)
        return usage

    def _limits(self, vms, kind, name):
        cluster = self.cluster
        if kind == "host":
            guests = cluster.hosts[name].hypervisor.guests.values()
            taken = [each.vm for each in guests if each.state.is_active and each.vm.id not in vms]
            taken = [vm for vm in taken if vm.job_id]  # not the guest of the host's self-test
            return _sum(cluster.sizes[name], *(Size(-vm.cpus, -vm.memory_mib, 0) for vm in taken))
        prefix = "max" if kind == "cap" else kind
        return [cluster.terms[name].get(f"{prefix}_{what}") for what in Size._fields]

    def _check_guests_are_booked(self, vms, bookings, guests):
        """Bookings within the limits prove nothing if a guest can run without one."""
        booked = {(booking.vm, booking.host) for booking in bookings if booking.active}
        for host, guest in guests:
            is_booked = (guest.vm.id, host.name) in booked or guest.vm.id not in vms
            require(3, is_booked, f"{guest.vm.id} runs on {host.name} without a booking")

    def _check_foreign_domains(self):
        for vm, host in self.cluster.foreign.items():
            guest = host.hypervisor.guests.get(vm)
            is_whole = guest and guest.is_persistent and host.disk_of(vm) == b"not ours"
            require(5, is_whole, f"the foreign domain on {host.name} was touched")
            is_running = guest.state.name == "RUNNING" or host.power_cuts
            require(5, is_running, f"the foreign domain on {host.name} was stopped")
        for host, vm in self._strays:
            is_whole = vm in host.hypervisor.guests and host.disk_of(vm)
            require(5, is_whole, f"{vm}, unknown to the backup, was touched")

    def _check_kept_disks(self, vms, guests):
        """A fake guest only ever adds to its disk, so the longest copy is the true one."""
        hosts = self.cluster.hosts.values()
        running = {guest.vm.id: host for host, guest in guests}
        for vm in vms.values():
            is_due = vm.id in self._kept or vm.state == vm.job_state == "running"
            if not (vm.spec["keep"] and is_due) or vm.origin in self.destroy_requested:
                continue
            holders = [running[vm.id]] if vm.id in running else hosts
            disks = [host.disk_of(vm.id) or b"" for host in holders]
            written = max(map(len, disks))
            is_whole = written >= self._kept.get(vm.id, 0)
            is_whole = is_whole or self.snapshots.excuses(vm.id, disks, is_running=vm.id in running)
            require(5, is_whole, f"the kept disk of {vm.id} has lost what was written to it")
            if vm.id in running:  # a start that was taken back may have left a longer copy
                self._kept[vm.id] = written

    def _check_secrets(self, vms, bookings):
        """A job has its secrets for exactly as long as it may run, or be started or retried."""
        query = "SELECT id FROM jobs WHERE user_data IS NOT NULL"
        holding = {job for (job,) in self.cluster.sql(query)}
        live = {vm.job for vm in vms.values() if vm.job_state not in ENDED}
        live |= {vms[booking.vm].job for booking in bookings}
        may_be_retried = (
            "SELECT id FROM jobs WHERE result IS NULL OR retry_until = secrets_expire_at"
        )
        over = holding - live - {job for (job,) in self.cluster.sql(may_be_retried)}
        require(6, not over, f"jobs {sorted(over)} are over, but keep secrets")
        # A restore may find the disk of a job that the backup took to be over.
        if not self.has_restored:
            bereft = (self._given_secrets & live) - holding
            require(1, not bereft, f"jobs {sorted(bereft)} may run again, without their secrets")
        self._given_secrets |= holding

    # Once the faults have stopped

    def not_converged(self):
        """Say what has not reached a stable state yet, or not as the hosts have it."""
        cluster = self.cluster
        if cluster.is_recovering():
            return "the cluster is still recovering"
        if pending := cluster.sql(
            "SELECT id, kind FROM operations WHERE state = 'pending'"
        ).fetchall():
            return f"operations {pending} are pending"
        if set(cluster.health().values()) != {"up"}:
            return f"the hosts are {cluster.health()}"
        if problem := self._not_recovered():
            return problem
        vms, bookings = cluster.vms(), cluster.bookings()
        truth = {
            each.vm.id: (each.state.name.lower(), host.name) for host, each in cluster.guests()
        }
        for vm in vms:
            if vm.state in TRANSITIONAL or vm.job_state in TRANSITIONAL:
                return f"{vm.id} is {vm.state}, and its job {vm.job_state}"
            told = (vm.state, vm.host) if vm.state in ("running", "paused") else None
            if told != truth.get(vm.id):
                return f"{vm.id} is said to be {vm.state} on {vm.host}, but is {truth.get(vm.id)}"
            if problem := self._misbooked(vm, [each for each in bookings if each.vm == vm.id]):
                return f"{vm.id} is {vm.state} in a job that is {vm.job_state}, but {problem}"
        return (
            None if any(each.active for each in bookings) else self._starved({vm.id for vm in vms})
        )

    def _not_recovered(self):
        """No fault is left to keep a host from starting guests, or a guest from writing."""
        sql = self.cluster.sql
        for name, problem in sql("SELECT name, problem FROM hosts WHERE problem IS NOT NULL"):
            return f"host {name} still takes no jobs: {problem}"
        for host, guest in self.cluster.guests():
            if guest.cause in STORAGE_CAUSES:
                return f"{guest.vm.id} is still paused on {host.name} for {guest.cause}"
        for job, state, clock, reason in sql(
            "SELECT id, state, clock_since, pause_reason FROM jobs"
            " WHERE ended_at IS NULL AND NOT is_array"
        ):
            if state in ("running", "paused") and (clock is None) == (reason is None):
                return f"job {job} is {state}, with the clock {clock} and the reason {reason}"
            if reason and state not in ("running", "paused"):
                return f"job {job} is {state}, and said to be paused: {reason}"
        return None

    def _misbooked(self, vm, bookings):
        if [booking.host for booking in bookings] not in ([], [vm.host]):
            return f"has {bookings}"
        is_active = any(booking.active for booking in bookings)
        is_alive = vm.job_state in ("running", "paused")
        if is_active != (is_alive and vm.state in ("running", "paused", "suspended")):
            return f"has {bookings}"
        if is_alive and vm.state in ("queued", "scheduled", "held"):
            return "was left behind by the others"
        if vm.state in ("suspended", "running", "paused") and not bookings:
            return "has no booking"
        if (
            bookings
            and vm.id in self._has_booted
            and self.cluster.hosts[vm.host].disk_of(vm.id) is None
        ):
            return f"has no disk on {vm.host}"
        return None

    def _starved(self, vms):
        """With every host idle, only other jobs' disks, or seats, can keep one waiting."""
        cluster = self.cluster
        if any(guest.vm.id not in vms for _, guest in cluster.guests()):
            return None
        waiting = cluster.sql(
            "SELECT id FROM jobs WHERE reservation IS NULL AND (state IN ('queued', 'scheduled')"
            " AND coalesce(gate, '') NOT IN ('dependency', 'array', 'turn')"
            " OR state = 'suspended' AND desired_state = 'running' AND NOT is_array) ORDER BY 1"
        ).fetchall()
        if not waiting:
            return None
        with cluster.plane.read() as tx:
            reasons = {each.job: each.reason for each in forecasts.forecast(tx).queue}
        for (job,) in waiting:
            # A foreign domain's CPU comes out of the shared quota, perhaps after a job's admission.
            excuses = ("disk", "the shared quota is") if cluster.foreign else ("disk",)
            excuses += ("in the way of",)  # of a standing reservation
            if not any(excuse in reasons.get(job, "") for excuse in excuses):
                return f"job {job} waits on an idle cluster: {reasons.get(job)}"
        return None

    def leftovers(self):
        """Say what remains although every job has been destroyed."""
        cluster = self.cluster
        if (
            left := [vm.job for vm in cluster.vms() if vm.job_state not in ENDED]
            or cluster.bookings()
        ):
            return f"{left} remain"
        spared = list(cluster.foreign)
        if self.has_restored:  # which leaves strays, but must report each
            spared += (vm for (vm,) in cluster.sql("SELECT value FROM hosts, json_each(strays)"))
        for name, host in cluster.hosts.items():
            for path in host.leftovers():
                if not any(vm in path for vm in spared):
                    return f"{path} remains on {name}"
        return None


def _size(spec, booking):
    """The disk is the booking's, since a resize changes it while the booking lasts."""
    cpus, memory_mib = (spec["cpus"], spec["memory_mib"]) if booking.active else (0, 0)
    return Size(cpus, memory_mib, booking.disk_mib)


def _sum(*sizes):
    return Size(*map(sum, zip(*sizes, strict=True)))
