"""Users who also take snapshots, go back to them, rebuild and resize."""

from tests.faults.simulation.cluster import OWNERS
from tests.faults.simulation.users import SimulatedUsers
from tests.lab import disk_requests

_WITHOUT_SNAPSHOTS = ["snapshot"] * 6 + ["rebuild"]
_WITH_SNAPSHOTS = ["restore"] * 4 + ["snapshot", "remove", "rebuild"]
_WAITING = ("queued", "held", "scheduled", "stopped")


class DiskUsers(SimulatedUsers):
    def pause(self, pass_time):
        """Most requests are refused while another is under way."""
        if self.random.random() < 0.5:
            pass_time(3)

    def do_something(self):
        cluster, random = self.cluster, self.random
        vms = [vm for vm in cluster.vms() if vm.state in ("running", "suspended", *_WAITING)]
        snapshots = cluster.snapshots()
        if not vms or random.random() < (0.45 if snapshots else 0.15):
            super().do_something()
            return
        (vm,) = random.choices(vms, [5 if vm.id in snapshots else 1 for vm in vms])
        names = [each["name"] for each in snapshots.get(vm.id, ())]
        verbs = _WITH_SNAPSHOTS if names else _WITHOUT_SNAPSHOTS
        verb = random.choice(verbs + ["resize"] * 5 * (vm.state in _WAITING))
        name = random.choice(names) if verb in ("restore", "remove") else f"s{len(cluster.trace)}"
        text = f"{OWNERS[vm.project]} asks to {verb} {vm.id[:4]} ({vm.state}) {name}"
        self._request(verb, text, lambda: self._ask_about_disks(vm, verb, name))

    def _ask_about_disks(self, vm, verb, name):
        cluster, by, audit = self.cluster, OWNERS[vm.project], self.auditor.snapshots
        match verb:
            case "snapshot":
                disk_requests.add(cluster, vm.id, name, by=by)
            case "remove":
                disk_requests.remove(cluster, vm.id, name, by=by)
            case "restore":
                with audit.going_back([vm.id], name):
                    disk_requests.restore(cluster, vm.id, name, by=by)
            case "rebuild":
                with audit.going_back([each.id for each in cluster.vms() if each.job == vm.job]):
                    disk_requests.rebuild(cluster, vm.job, by=by)
            case "resize":
                size = {
                    "cpus": self.random.choice((1, 2)),
                    "memory_mib": self.random.choice((128, 256)),
                    "disk_mib": vm.spec["disk_mib"] + self.random.choice((0, 100, 400)),
                }
                disk_requests.resize(cluster, vm.job, by=by, **size)
        return True
