"""A cluster in the network lab, set up by the commands of `docs/high-availability.md`.

The stand-ins are those of `test_deployment.py`. vmq keeps its default heartbeat and timeouts.
SeaweedFS runs on `gateway`. host1 reaches the APIs through the balancer, and host2 directly.
"""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import tomli_w

from tests.faults.real.deployment import ENVIRONMENT, Deployment, blocks_by_section
from tests.lab.linux_guest import linux_image
from tests.lab.network import network_lab
from tests.lab.seaweedfs import BUCKET, SeaweedFs
from tests.lab.sshd_guest import sshd_image
from tests.lab.waiting import wait_for

BALANCER = "https://gateway"
BOTH_APIS = "https://control:8642,https://control2:8642"
CONTROL_NODES = ("control", "control2")
SERVERS = (*CONTROL_NODES, "arbiter")

_PAGE = "high-availability.md"
_PROMOTION = "When the primary dies"
_DEFAULT_TIMING = {k: v for k, v in ENVIRONMENT.items() if not re.search("TIMING|HEARTBEAT", k)}


class _Store(SeaweedFs):
    """Started and asked from inside its node, since the test has no route there."""

    def __init__(self, node):
        self._node = node
        super().__init__(node.folder, node.address)

    def start(self):
        def takes_objects():
            signed = ("--aws-sigv4", "aws:amz:us-east-1:s3", "--user", ":".join(self._key))
            put = ("curl", "-fsS", "-XPUT", *signed, "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
            self._node.succeeds(*put, f"{self.url}/{BUCKET}")
            return self._node.succeeds(*put, "-d", "yes", f"{self.url}/{BUCKET}/ready")

        with self.log.open("ab") as log:
            self.popen = self._node.spawn(*self._argv, env=self._env, stdout=log, stderr=log)
        wait_for(takes_objects, "SeaweedFS")


class Site(Deployment):
    url = BALANCER
    environment = _DEFAULT_TIMING

    def __init__(self, lab):
        super().__init__(lab)
        self.nodes = {node.name: node for node in self._nodes}
        self.asker = self.nodes["gateway"]
        self.dead = set()
        """The names of the nodes that have lost their power."""

    def set_up(self):
        deployment, page = blocks_by_section(), blocks_by_section(_PAGE)
        self.store = _Store(self.asker)
        s3 = tomli_w.dumps({"s3": self.store.settings()})
        for name in CONTROL_NODES:
            (self.nodes[name].folder / "s3.toml").write_text(s3)
        self.follow("Install vmq")
        (install, _), (certify,) = deployment["Install vmq"], deployment["Make certificates"]
        self._on_each(SERVERS[1:], install)
        self.shell(self.asker, "ln -s $VMQ_UNDER_TEST /usr/local/bin/vmq")
        self.follow("Make certificates", "The control node")
        functions = "".join(re.findall(r"^\w+\(\) \{.*?^\}\n", certify, re.M | re.S))
        for section, blocks in page.items():
            for block in blocks if section != _PROMOTION else ():
                names = re.split(", | and ", block.partition("\n")[0].removeprefix("# On "))
                self._on_each(names, functions + block)
        self._add_hosts()

    def _on_each(self, names, script):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: self.shell(self.nodes[name], script), names))

    def _add_hosts(self):
        issue, install = blocks_by_section()["The hypervisors"]
        self.shell(self.control, issue)
        direct = self.hosts["host2"].folder / "host2.toml"
        assert BALANCER in direct.read_text()
        direct.write_text(direct.read_text().replace(BALANCER, BOTH_APIS))
        self._on_each(self.hosts, install)
        self.asker.run("install", "-m", "644", self.asker.folder / "ca.pem", "/etc/vmq/ca.pem")
        for host in self.hosts:
            self.wait_for_state(f"hosts/{host}", "up")
        for name, make in (("linux", linux_image), ("sshd", sshd_image)):
            image = shutil.copy(make(), self.control.folder)
            self.vmq("image", "add", name, image, "--memory", "128M")

    def as_user(self, url=BALANCER):
        """The environment of a command on `gateway`."""
        login = {"VMQ_URL": url, "VMQ_TOKEN": self.token, "VMQ_CA_FILE": "/etc/vmq/ca.pem"}
        return self.environment | login

    def vmq_as_user(self, *arguments):
        return self.asker.run("vmq", *arguments, env=self.as_user())

    def findings(self):
        """What `vmq doctor` finds wrong with the cluster, or all it says if it stops short."""
        result = self.attempt(self.asker, "vmq", "doctor", "--json", **self.as_user())
        found = json.loads(result.stdout)
        checks = ("database", "durability", "broker", "sentinel", "scheduler", "nodes", "hosts")
        if not {each["check"] for each in found}.issuperset(checks):
            return [each["text"] for each in found]
        return [each["text"] for each in found if each["check"] in checks and each["level"] != "ok"]

    def wait_until_sound(self):
        try:
            wait_for(lambda: not self.findings(), "`vmq doctor` to find nothing")
        except AssertionError as error:
            error.add_note("\n".join(self.findings()))
            raise

    # PostgreSQL and Redis

    @property
    def live_servers(self):
        return [self.nodes[name] for name in SERVERS if name not in self.dead]

    def primary(self):
        ask = ("runuser", "-u", "postgres", "--", "psql", "-Atc", "SELECT pg_is_in_recovery()")
        (node,) = [n for n in self.live_servers if self.attempt(n, *ask).stdout == "f\n"]
        return node

    def promote(self):
        (block,) = blocks_by_section(_PAGE)[_PROMOTION]
        self.shell(self.live_servers[-1], block)

    def make_standby(self, node):
        self.shell(node, blocks_by_section(_PAGE)["PostgreSQL"][1])

    def master(self):
        return self.nodes[self.ask_sentinel("get-master-addr-by-name").split()[0]]

    def ask_sentinel(self, question):
        return self.redis(self.live_servers[-1], f"-p 26379 sentinel {question} vmq")

    def redis(self, node, arguments):
        client = "REDISCLI_AUTH=$redis_password redis-cli --tls --cacert /etc/vmq/ca.pem"
        return self.shell(node, f". ~/passwords; {client} {arguments}")


@contextmanager
def highly_available_site(folder):
    with network_lab(folder, others=("control2", "arbiter", "gateway")) as lab:
        site = Site(lab)
        try:
            site.set_up()
            site.wait_until_sound()
            yield site
        except AssertionError as error:
            error.add_note(site.log_tails())
            raise
        finally:
            for node in site.live_servers:
                site.stop_postgresql(node)
