"""An nginx of the test's own, on loopback, with the deployment guide's block or another."""

import json
import re
import socket
from contextlib import closing, contextmanager
from pathlib import Path

from tests.lab.cluster import local_cluster
from tests.lab.ports import free_port
from tests.lab.process import Process
from tests.lab.programs import PATH, run
from vmq.local.home import Home

_GUIDE = Path(__file__).parents[2] / "docs/deployment.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def guides_block():
    (block,) = re.findall(r"^```nginx\n(.*?)^```", _GUIDE.read_text(), re.M | re.S)
    return block


class Nginx(Process):
    """Only the block's addresses and the folder of its certificate are replaced."""

    def __init__(self, folder, block, api_url):
        self._port, self._folder = free_port(), folder
        self.url, self.ca_file = f"https://127.0.0.1:{self._port}", folder / "control.pem"
        run(
            *("openssl", "req", "-x509", "-noenc", "-subj", "/CN=control", "-out", self.ca_file),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-keyout", folder / "control.key", "-addext", "subjectAltName=IP:127.0.0.1"),
        )
        for old, new in (
            ("listen 443", f"listen 127.0.0.1:{self._port}"),
            ("http://127.0.0.1:8642", api_url),
            ("/etc/vmq", str(folder)),
        ):
            assert old in block
            block = block.replace(old, new)
        paths = "".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY)
        log = "log_format short '$status $request_method $uri'; access_log access.log short;"
        main = "daemon off; master_process off; pid nginx.pid; events {}"
        (folder / "nginx.conf").write_text(f"{main} http {{ {paths} {log}\n{block} }}")
        command = ("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
        super().__init__(command, folder / "nginx.log", env={"PATH": PATH})
        self.wait_until(self._is_listening, "nginx")

    close = Process.kill

    def requests(self):
        """A line for each: its status, method and path."""
        return (self._folder / "access.log").read_text()

    def _is_listening(self):
        assert self.popen.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@contextmanager
def cluster_behind_nginx(folder, **options):
    """A local cluster whose workers and commands reach the API only through its `proxy`."""
    port = free_port()
    with closing(Nginx(folder, guides_block(), f"http://127.0.0.1:{port}")) as proxy:
        worker = {"api_url": proxy.url, "ca_file": str(proxy.ca_file)}
        control = {"api": {"port": port}}
        with local_cluster(folder / "home", control=control, worker=worker, **options) as cluster:
            cluster.proxy = proxy
            endpoint = Home(cluster.home).endpoint_file.read_text()
            cluster.environment |= {
                "VMQ_URL": proxy.url,
                "VMQ_CA_FILE": str(proxy.ca_file),
                "VMQ_TOKEN": json.loads(endpoint)["token"],
            }
            yield cluster
