"""Promise 6 for ssh keys: everyone has one in their profile, and a VM gets only its owner's."""

from itertools import count

from tests.faults.simulation.cluster import OWNERS
from tests.faults.simulation.promises import require
from tests.lab.ssh_keys import numbered_key
from vmq.store.tables import SshKey


class KeyAuditor:
    def __init__(self, cluster, auditor):
        self.cluster, self.auditor = cluster, auditor
        lines = map(numbered_key, count())
        self._key_of = {name: next(lines) for name in cluster.callers}
        keys = [SshKey(user=name, line=line, added_at=0) for name, line in self._key_of.items()]
        keys += [
            SshKey(user=name, line=next(lines), added_at=0, confined_to=("default",))
            for name in OWNERS.values()
        ]
        with cluster.plane.write() as tx:
            tx.session.add_all(keys)

    def check(self):
        for _, guest in self.cluster.guests():
            vm = guest.vm
            # A backup from before a VM's first boot lacks the keys, which are on its disk by now.
            if vm.name == "template" or (self.auditor.has_restored and not vm.ssh_keys):
                continue
            expected = (self._key_of[OWNERS[vm.project]],)
            require(6, vm.ssh_keys == expected, f"{vm.id} has other keys than its owner's")
