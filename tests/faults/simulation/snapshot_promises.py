"""Promise 5 for snapshots: one that is ready is whole at its VM's home, and never changes."""

from collections import defaultdict
from contextlib import contextmanager

from vmq.model.errors import Refused


class SnapshotAuditor:
    def __init__(self, cluster):
        self.cluster = cluster
        self._contents = {}
        """The files of each snapshot, by its id, as they were first seen."""
        self._returns = defaultdict(list)
        """For each VM, what its owner has asked its disk to go back to."""

    @contextmanager
    def going_back(self, vms, name=None):
        """The request may count even if its answer is lost."""
        for vm in vms:
            found = (s["id"] for s in self.cluster.snapshots().get(vm, ()) if s["name"] == name)
            self._returns[vm].append(self._contents.get(next(found, None), {}).get("disk0.qcow2"))
        try:
            yield
        except Refused:
            for vm in vms:
                self._returns[vm].pop()
            raise

    def excuses(self, vm, disks, *, is_running):
        """Whether a disk that has shrunk begins as was asked. A request excuses one new boot."""
        for content in self._returns[vm]:
            if any(disk.startswith(content or b"disk:") for disk in disks):
                if is_running:
                    self._returns[vm].remove(content)
                return True
        return False

    def problem(self, vms, *, has_restored):
        """A backup may name a snapshot that has been removed since."""
        for vm, snapshots in self.cluster.snapshots().items():
            if vms[vm].state in ("stopping", "cancelled", "done", "failed") or has_restored:
                continue
            for snapshot in (each for each in snapshots if each["taken_at"]):
                files = self._files(vms[vm], snapshot["id"])
                first = self._contents.setdefault(snapshot["id"], files)
                if files != first or "disk0.qcow2" not in files:
                    return f"snapshot {snapshot['name']} of {vm} has {files}, and had {first}"
        return None

    def _files(self, vm, snapshot):
        prefix = f"snapshot-{snapshot}."
        files = self.cluster.hosts[vm.host].files_of(vm.id).items()
        return {name.removeprefix(prefix): data for name, data in files if name.startswith(prefix)}
