"""A Redis master, its replica and three Sentinels, on loopback, with TLS and passwords."""

import re
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import redis

from tests.lab.ports import free_port
from tests.lab.process import Process
from tests.lab.programs import run
from tests.lab.waiting import wait_for

MASTER_NAME, PASSWORD = "vmq", "secret"
_GUIDE = Path(__file__).parents[2] / "docs/high-availability.md"


class _Server(Process):
    def __init__(self, folder, certificate, lines, *options):
        self.port = free_port()
        file = folder / f"{self.port}.conf"
        common = f"""
            bind 127.0.0.1
            port 0
            tls-port {self.port}
            tls-cert-file {certificate}
            tls-key-file {certificate}
            tls-ca-cert-file {certificate}
            tls-auth-clients no
            tls-replication yes
            dir {folder}
            requirepass {PASSWORD}
        """
        file.write_text(common + lines)
        self.client = redis.Redis(
            "127.0.0.1", self.port, password=PASSWORD, ssl=True, ssl_ca_certs=str(certificate)
        )
        super().__init__(("redis-server", file, *options), file.with_suffix(".log"))
        self.wait_until(self._answers, "Redis")

    def close(self):
        self.client.close()
        self.kill()

    def _answers(self):
        assert self.popen.poll() is None, self.log.read_text()
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Sentinels:
    """They fail over only when told to, so that a slow machine changes no test."""

    def __init__(self, folder, stack):
        def start(lines, *options):
            server = _Server(folder, self.certificate, lines, *options)
            stack.callback(server.close)
            return server

        self.certificate = folder / "redis.pem"
        run(
            *("openssl", "req", "-x509", "-noenc", "-subj", "/CN=redis"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-addext", "subjectAltName=IP:127.0.0.1"),
            *("-out", self.certificate, "-keyout", self.certificate),
        )
        server = f'save ""\nmasterauth {PASSWORD}\nrepl-diskless-sync-delay 0\n'
        self.master = start(server)
        self.replica = start(f"{server}replicaof 127.0.0.1 {self.master.port}")
        wait_for(lambda: self.replica.client.role()[3] == b"connected", "the replica")
        (rights,) = re.findall(r"^user vmq on >\S+ (.*)", _GUIDE.read_text(), re.M)
        watching = f"""
            sentinel monitor {MASTER_NAME} 127.0.0.1 {self.master.port} 2
            sentinel auth-pass {MASTER_NAME} {PASSWORD}
            sentinel down-after-milliseconds {MASTER_NAME} 3600000
            user vmq on >asking {rights}
        """
        self.sentinels = [start(watching, "--sentinel") for _ in range(3)]
        wait_for(self._know_each_other, "the Sentinels to find each other")

    def url(self, login="sentinel_username=vmq&sentinel_password=asking"):
        names = ",".join(f"127.0.0.1:{each.port}" for each in self.sentinels)
        options = f"master_name={MASTER_NAME}&ssl_ca_certs={self.certificate}&{login}"
        return f"sentinels://:{PASSWORD}@{names}/0?{options}"

    def fail_over(self):
        """Return once every Sentinel that runs names the new master."""
        running = [each.client for each in self.sentinels if each.popen.poll() is None]
        running[0].sentinel_failover(MASTER_NAME)
        self.master, self.replica = self.replica, self.master
        wait_for(
            lambda: (
                {each.sentinel_master(MASTER_NAME)["port"] for each in running}
                == {self.master.port}
            ),
            "the failover",
        )

    def _know_each_other(self):
        states = [each.client.sentinel_master(MASTER_NAME) for each in self.sentinels]
        return all(each["num-other-sentinels"] == 2 and each["num-slaves"] for each in states)


@contextmanager
def sentinels(folder):
    with ExitStack() as stack:
        yield Sentinels(folder, stack)
