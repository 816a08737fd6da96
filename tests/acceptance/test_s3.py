"""Two APIs that share only the database, Redis and a bucket of SeaweedFS, and a real guest."""

import hashlib
import json
from contextlib import closing
from random import Random

from tests.lab.cluster import local_cluster
from tests.lab.control_node import control_node
from tests.lab.cutting_proxy import CuttingProxy
from tests.lab.seaweedfs import SeaweedFs
from tests.lab.sshd_guest import sshd_image
from vmq.client import Verb
from vmq.local.home import Home

DATA = Random(0).randbytes(600_000)
SCRIPT = "echo ready; until [ -e /tmp/go ]; do sleep 0.2; done; md5sum <data; cp data copy"


def test_a_command_is_run_and_moved_with_its_hosts_on_one_api_and_its_client_on_another(tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "data").write_bytes(DATA)
    with (
        closing(SeaweedFs(tmp_path)) as store,
        CuttingProxy(store.url) as signed,
        local_cluster(
            tmp_path / "home",
            control={"s3": (s3 := store.settings(public_url=signed.url))},
            hosts=2,
            host_memory="256M",
        ) as cluster,
        control_node(cluster, tmp_path / "b", roles=["api"], data_dir=f"{tmp_path}/b") as node,
        node.client() as client,
    ):
        token = json.loads(Home(cluster.home).endpoint_file.read_text())["token"]
        cluster.environment |= {"VMQ_URL": node.url, "VMQ_TOKEN": token}
        cluster.vmq("image", "add", "linux", sshd_image(), "--memory", "128M")
        options = ("--name=job", "--send", source, "--fetch=copy", "--into", tmp_path / "back")
        with cluster.start("run", "--image=linux", *options, "--", "sh", "-c", SCRIPT) as run:
            try:
                assert run.stdout.readline() == "ready\n"
                first = client.jobs.get("job").vms[0].host
                client.jobs.act("job", Verb.SUSPEND)
                cluster.wait_for_state("job", "suspended")
                client.operations.wait(client.vms.migrate("job", to=_other(first)).id)
                client.jobs.act("job", Verb.RESUME)
                assert cluster.wait_for_state("job", "running").vms[0].host == _other(first)
                client.vms.exec("job", ["touch", "/tmp/go"])
                stdout, stderr = run.communicate()
            finally:
                run.kill()

        assert run.returncode == 0, stderr
        assert stdout.split() == [hashlib.md5(DATA).hexdigest(), "-"]
        assert (tmp_path / "back/copy").read_bytes() == DATA
        moved = {(head.split()[0], head.split("/")[3]) for head in signed.requests}
        assert moved == {("PUT", "staging"), ("GET", "images"), ("GET", "transfers")}
        for data_dir in (Home(cluster.home).data_dir, tmp_path / "b"):
            assert [path.name for path in data_dir.iterdir() if path.is_dir()] == ["incoming"]
        assert not any(key.startswith("staging/") for key in store.keys(s3))
        (finding,) = (each for each in client.monitoring.checkup() if each.check == "store")
        assert finding.text.endswith("and 2 APIs share it")
        logs = "".join(
            log.read_text() for log in (*cluster.home.glob("logs/*"), tmp_path / "b/api.log")
        )
        assert "X-Amz-" not in logs
        assert s3["secret_access_key"] not in logs


def _other(host):
    return "host2" if host == "host1" else "host1"
