"""One more API, control worker and beat, as real processes beside a cluster.

with local_cluster(tmp_path / "home") as cluster, control_node(cluster, tmp_path / "b") as node:
    with node.client() as client:
        client.jobs.list()
    node.processes["api"].kill()
    node.start("api")
"""

import json
import socket
from contextlib import closing, contextmanager

import tomli_w

from tests.lab.ports import free_port
from tests.lab.process import Process
from tests.lab.waiting import wait_for
from vmq.client import Client
from vmq.local.children import PYTHON
from vmq.local.home import Home
from vmq.settings.loading import read_table

ROLES = ("api", "control", "beat")


class ControlNode:
    """`settings` is a table like that of `control.toml`. The API gets a free port on loopback."""

    def __init__(self, folder, settings, token=None, *, roles=ROLES, environment=None):
        folder.mkdir(parents=True, exist_ok=True)
        self._port, self._token = free_port(), token
        self.url = f"http://127.0.0.1:{self._port}"
        self.settings_file = folder / "control.toml"
        self.settings_file.write_text(tomli_w.dumps(settings | {"api": {"port": self._port}}))
        self.processes = {
            role: Process(
                (*PYTHON, "vmq.cli", role, "--config", self.settings_file),
                folder / f"{role}.log",
                environment,
            )
            for role in roles
        }

    def wait_until_listening(self):
        wait_for(self._is_listening, f"the API at {self.url}")

    def start(self, role):
        """Start a process again, once it has been killed."""
        self.processes[role].start()
        if role == "api":
            self.wait_until_listening()

    def client(self, **options):
        return Client(self.url, self._token, **options)

    def close(self):
        for process in self.processes.values():
            process.kill()

    def _is_listening(self):
        api = self.processes["api"]
        assert api.popen.poll() is None, api.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@contextmanager
def control_node(cluster, folder, *, roles=ROLES, **settings):
    """A node with the settings of a `local_cluster`, less any that `settings` replaces."""
    home = Home(cluster.home)
    table = read_table(home.generated("control.toml")) | settings
    token = json.loads(home.endpoint_file.read_text())["token"]
    node = ControlNode(folder, table, token, roles=roles, environment=cluster.environment)
    with closing(node):
        if "api" in roles:
            node.wait_until_listening()
        yield node
