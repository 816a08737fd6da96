"""A lab of machines in namespaces of the test's own, with no route out.

    with network_lab(tmp_path, hypervisors=2) as lab:
        first, second = lab.hypervisors
        first.run("virsh", "migrate", "--live", "--p2p", "web", second.libvirt_uri)
        server = lab.control.spawn("redis-server", "--bind", lab.control.address)
        second.cut_off()

The nodes are `control` (192.0.2.1) and `host1`, `host2`, ... (192.0.2.2, ...), and know each other
by name, as do any `others` that the test names. A hypervisor runs a system libvirtd. Every node has
the bridge `GUEST_BRIDGE`, and these are joined into one network, on which `control` alone has an
address, `GUEST_GATEWAY`/24; nothing serves DHCP there unless the test does.

A node has its own processes, /run, /etc and /var/{lib,log,cache}. The last three, and /etc/libvirt,
outlast a power cut and lie under `node.folder`. All other files are the machine's. The test process
is outside the lab, and reaches into it only through `run` and `spawn`.

Each node lives as long as a pipe from the test process, so the lab ends with it, however it dies.
It takes root, or sudo with no password.
"""

import itertools
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.lab.programs import AS_ROOT, PATH, run
from tests.lab.waiting import wait_for

GUEST_BRIDGE = "guests"
GUEST_GATEWAY = "198.51.100.1"

_FILES = Path(__file__).with_name("network_files")
_CHECKOUT = Path(__file__).parents[2]
_SEGMENTS = ("lan", "guests")


class Node:
    def __init__(self, name, number, folder, switch=None):
        self.name = name
        self.address = f"192.0.2.{number}"
        self.folder = folder / name
        self._number = number
        self._switch = switch
        self._spawned = []
        self._serials = itertools.count()
        self._init = self._pid = None
        for part in ("var/lib", "var/log", "var/cache", "libvirt", "pids"):
            (self.folder / part).mkdir(parents=True)

    def command(self, *command, env=None):
        """The command line that runs `command` here: as root, in the checkout, with only `env`."""
        path = f"{Path(sys.executable).parent}:{PATH}"
        variables = {"PATH": path, "HOME": self.folder, "LANG": "C.UTF-8"} | (env or {})
        assert self._init, f"{self.name} is powered off"
        return [
            *(*AS_ROOT, "nsenter", f"--target={self._pid}", "--net", "--mount", "--uts", "--pid"),
            *("env", "--ignore-environment", f"--chdir={_CHECKOUT}"),
            *(f"{name}={value}" for name, value in variables.items()),
            *map(str, command),
        ]

    def run(self, *command, env=None, **options):
        """Return the output of a command that must succeed."""
        return run(*self.command(*command, env=env), **options)

    def succeeds(self, *command, env=None):
        return subprocess.run(self.command(*command, env=env), capture_output=True).returncode == 0

    def spawn(self, *command, env=None, **options):
        """Start a command that ends with the node at the latest. `options` are Popen's."""
        pid_file = self.folder / "pids" / str(next(self._serials))
        self._spawned.append(_Process(self, pid_file, command, env, **options))
        return self._spawned[-1]

    def cut_off(self):
        """Drop all traffic to and from the node silently, its guests' too."""
        self._switch._ip(*(f"link set {self._number}-{segment} nomaster" for segment in _SEGMENTS))

    def reconnect(self):
        self._switch._ip(
            *(f"link set {self._number}-{segment} master {segment} up" for segment in _SEGMENTS)
        )

    def power_on(self):
        self._boot()
        # A fixed MAC, as on real hardware, keeps the neighbours' ARP caches true.
        mac = f"02:00:00:00:00:{self._number:02x}"
        self._switch._ip(
            f"link add {self._number}-lan type veth peer eth0 address {mac}",
            f"link add {self._number}-guests type veth peer eth1",
            f"link set eth0 netns {self._pid}",
            f"link set eth1 netns {self._pid}",
        )
        self.reconnect()
        self._ip(
            f"address add {self.address}/24 dev eth0",
            "link set eth0 up",
            f"link add {GUEST_BRIDGE} address 02:00:00:00:01:{self._number:02x} up type bridge",
            f"link set eth1 master {GUEST_BRIDGE} up",
        )

    def power_off(self):
        """Kill all that runs in the node. Its peers get nothing, not even a TCP reset."""
        self._switch._ip(*(f"link delete {self._number}-{segment}" for segment in _SEGMENTS))
        self._halt()

    def _boot(self):
        namespaces = ("--net", "--mount", "--uts", "--pid", "--fork", "--kill-child")
        self._init = subprocess.Popen(
            [*AS_ROOT, "unshare", *namespaces, "sh", _FILES / "boot.sh", self.name, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": PATH},
        )
        greeting = self._init.stdout.readline()
        assert greeting, f"{self.name} did not boot; the lab needs root, or sudo with no password"
        self._pid = int(greeting)

    def _halt(self):
        if self._init:
            self._init.communicate()
            self._init = None
        with ExitStack() as reaper:
            while self._spawned:
                reaper.enter_context(self._spawned.pop())

    def _ip(self, *lines):
        # From outside the node's pid namespace, so that a line can name another node's pid.
        enter = (*AS_ROOT, "nsenter", f"--target={self._pid}", "--net")
        run(*enter, "ip", "-batch", "-", input="\n".join(lines))


class ControlNode(Node):
    def power_on(self):
        super().power_on()
        self._ip(f"address add {GUEST_GATEWAY}/24 dev {GUEST_BRIDGE}")


class Hypervisor(Node):
    """Its libvirtd is `qemu:///system` inside it, and `libvirt_uri` from any node."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.libvirt_uri = f"qemu+tcp://{self.name}/system"
        self.libvirtd = None
        shutil.copy(_FILES / "qemu.conf", self.folder / "libvirt")
        (self.folder / "libvirt/libvirtd.conf").write_text(
            f'listen_tls = 0\nlisten_tcp = 1\nauth_tcp = "none"\nhost_uuid = "{uuid.uuid4()}"\n'
            'auth_unix_ro = "none"\nauth_unix_rw = "none"\n'
        )

    def power_on(self):
        super().power_on()
        self.start_libvirtd()

    def start_libvirtd(self):
        """`power_on` does this; do it again after `libvirtd.kill()`."""
        log = self.folder / "libvirtd.log"
        with log.open("a") as output:
            self.libvirtd = self.spawn("libvirtd", "--listen", stdout=output, stderr=output)

        def answers():
            assert self.libvirtd.poll() is None, log.read_text()
            return self.succeeds("virsh", "--connect", self.libvirt_uri, "list")

        wait_for(answers, f"libvirtd on {self.name}")


class _Process(subprocess.Popen):
    """Signals go to the command itself, since neither nsenter nor sudo passes them all on."""

    def __init__(self, node, pid_file, command, env, **options):
        self._node, self._pid_file = node, pid_file
        noting_pid = ("sh", "-c", 'echo $$ > "$0"; exec "$@"', pid_file)
        # nsenter stops for good when its child is stopped; this limitless timeout stands between.
        between = ("timeout", "--foreground", 0)
        super().__init__(node.command(*between, *noting_pid, *command, env=env), **options)

    def send_signal(self, number):
        if self.poll() is None:
            pid = wait_for(lambda: self._pid_file.exists() and self._pid_file.read_text())
            self._node.succeeds("sh", "-c", f"kill -{number:d} {pid}")


@dataclass(frozen=True)
class Lab:
    control: ControlNode
    hypervisors: tuple[Hypervisor, ...]
    others: tuple[Node, ...]


@contextmanager
def network_lab(folder, hypervisors=2, others=()):
    switch = Node("switch", 0, folder)
    lab = Lab(
        ControlNode("control", 1, folder, switch),
        tuple(Hypervisor(f"host{n}", n + 1, folder, switch) for n in range(1, hypervisors + 1)),
        tuple(Node(name, n, folder, switch) for n, name in enumerate(others, hypervisors + 2)),
    )
    nodes = (lab.control, *lab.hypervisors, *lab.others)
    hosts = "127.0.0.1 localhost\n" + "".join(f"{node.address} {node.name}\n" for node in nodes)
    with ExitStack() as stack:
        # pytest must be able to delete what root wrote.
        stack.callback(run, *AS_ROOT, "chown", "-R", f"{os.getuid()}:{os.getgid()}", folder)
        for node in (switch, *nodes):
            (node.folder / "hosts").write_text(hosts)
            stack.callback(node._halt)
        switch._boot()
        switch._ip(*(f"link add {segment} up type bridge" for segment in _SEGMENTS))
        for node in nodes:
            node.power_on()
        yield lab
