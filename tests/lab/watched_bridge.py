"""An AddressWatcher in a node of the network lab, where the test process itself cannot be."""

import json
import subprocess
import sys
from pathlib import Path

from tests.lab.waiting import wait_for
from vmq_workers.network.addresses import AddressWatcher


class RemoteWatcher:
    def __init__(self, node, *wrapper):
        self._changes = node.folder / "address-changes"
        self._changes.write_text("")
        command = (*wrapper, sys.executable, "-m", __name__, self._changes)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._process = node.spawn(*command, text=True, **pipes)

    def call(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def changes(self):
        """The MACs that `on_change` was given, in order."""
        return self._changes.read_text().split()

    def wait_for_addresses(self, mac):
        return wait_for(lambda: self.call("addresses", mac), f"an address for {mac}")

    def close(self):
        """Return what it logged."""
        _, log = self._process.communicate(timeout=90)
        assert self._process.returncode == 0, log
        return log


if __name__ == "__main__":
    with Path(sys.argv[1]).open("a", buffering=1) as changes:
        watcher = AddressWatcher(lambda mac: print(mac, file=changes))
        for line in sys.stdin:
            method, *arguments = json.loads(line)
            print(json.dumps(getattr(watcher, method)(*arguments)), flush=True)
        watcher.close()
