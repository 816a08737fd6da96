"""A cluster in the network lab, set up by the commands of `docs/deployment.md`."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from tests.lab.cluster import VMQ
from tests.lab.network import Node, network_lab
from tests.lab.programs import PATH
from tests.lab.waiting import wait_for

CHECKOUT = Path(__file__).parents[3]
URL = "https://control:8642"

_STAND_INS = Path(__file__).with_name("stand_ins")
ENVIRONMENT = {
    "PATH": f"{_STAND_INS / 'bin'}:/usr/local/bin:/usr/bin:{PATH}",
    "PYTHONPATH": f"{CHECKOUT}:{CHECKOUT / 'workers'}",
    "VMQ_UNDER_TEST": VMQ,
    "VMQ_LIBVIRT__ACCEL": "tcg",
    "VMQ_HEARTBEAT": "1s",
    "VMQ_TIMING__RESEND": "2s",
    "VMQ_TIMING__HOST_TIMEOUT": "10s",
}


def blocks_by_section(page="deployment.md"):
    """The guide's shell blocks, under their headings."""
    _, *sections = re.split(r"^## ", (CHECKOUT / "docs" / page).read_text(), flags=re.M)
    return {
        section.partition("\n")[0]: re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S)
        for section in sections
    }


def _share_probes(host):
    """Probing a QEMU takes libvirt seconds, so the hosts keep what they find in one place."""
    shared, own = host.folder.parent / "probes", "/var/cache/libvirt/qemu/capabilities"
    shared.mkdir(exist_ok=True)
    host.run("sh", "-c", f"rm -rf {own} && ln -s {shared} {own}")


def _install_modular_daemons(host, programs):
    """As a system's packages would leave them."""
    host.run("cp", "-r", programs, "/var/lib/daemons")
    host.run("sh", "-c", "echo virtqemud.socket > /var/lib/enabled-units")
    host.run("sh", "-c", "echo listen_tls = 1 > /etc/libvirt/virtproxyd.conf")


class Deployment:
    url, environment = URL, ENVIRONMENT

    def __init__(self, lab):
        self.control = self.asker = lab.control
        self.hosts = {host.name: host for host in lab.hypervisors}
        self._nodes = (lab.control, *lab.hypervisors, *lab.others)
        for host in lab.hypervisors:
            host.libvirtd.kill()  # the lab's trusts anyone, and the guide starts its own
            host.libvirtd.wait()
            _share_probes(host)
        for node in self._nodes:
            (node.folder / "vmq").symlink_to(CHECKOUT)
            self._mount_disk(node)
        if programs := os.environ.get("MODULAR_DAEMONS"):
            _install_modular_daemons(lab.hypervisors[-1], programs)
        self.control.run("install", "-d", "-m", "1777", "/run/bmc")

    def follow(self, *sections):
        machines = {"# On control": [self.control], "# On each hypervisor": self.hosts.values()}
        for section in sections:
            for block in blocks_by_section()[section]:
                with ThreadPoolExecutor() as pool:
                    nodes = machines[block.partition("\n")[0]]
                    for each in [pool.submit(self.shell, node, block) for node in nodes]:
                        each.result()

    def shell(self, node, script):
        return node.run("bash", "-euo", "pipefail", "-c", script, env=self.environment)

    def power_on(self, host):
        Node.power_on(host)  # without the lab's libvirtd
        self._mount_disk(host)
        self.shell(host, "systemctl default")

    def vmq(self, *arguments):
        return self.control.run("vmq", *arguments, env=self.environment)

    def attempt(self, node, *command, **variables):
        line = node.command(*command, env=self.environment | variables)
        return subprocess.run(line, capture_output=True, text=True)

    @cached_property
    def token(self):
        return json.loads(self.control.run("cat", "/var/lib/vmq/login.json"))["token"]

    def read(self, path):
        """Ask the API with curl, which starts far sooner than vmq does."""
        retries = ("--retry", 120, "--retry-delay", 1, "--retry-all-errors")
        trust = ("--cacert", "/etc/vmq/ca.pem", "--oauth2-bearer", self.token)
        return self.asker.run("curl", "-fsS", *retries, *trust, f"{self.url}/v1/{path}")

    def get(self, path):
        return json.loads(self.read(path))

    def wait_for_state(self, path, state):
        """Return the job or the host once it is in that state."""

        def arrived():
            return (view := self.get(path))["state"] == state and view

        return wait_for(arrived, f"{path} to be {state}", timeout_s=150)

    def domains(self, host):
        return self.hosts[host].run("virsh", "list", "--all", "--name").split()

    def stop_postgresql(self, node):
        """Killed with its node, PostgreSQL would leave shared memory behind on the machine."""
        node.succeeds("sh", "-c", "pg_ctlcluster -m i $(ls /etc/postgresql) main stop")

    def logs(self):
        """Of the units, by file."""
        files = [log for node in self._nodes for log in node.folder.glob("var/log/*.service.log")]
        return {log: log.read_text(errors="replace") for log in sorted(files)}

    def log_tails(self):
        tails = {log: text.splitlines()[-25:] for log, text in self.logs().items()}
        return "\n".join("\n".join((f"--- {log}", *lines)) for log, lines in tails.items())

    def _mount_disk(self, node):
        needed = sorted({Path(each).resolve() for each in (sys.base_prefix, sys.prefix, CHECKOUT)})
        node.run("sh", _STAND_INS / "mount-disk.sh", *needed)


@contextmanager
def empty_machines(folder):
    with network_lab(folder, hypervisors=2) as lab:
        deployment = Deployment(lab)
        try:
            yield deployment
        except AssertionError as error:
            error.add_note(deployment.log_tails())
            raise
        finally:
            deployment.stop_postgresql(lab.control)
