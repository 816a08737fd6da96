"""`vmq up` finds everything again in a home that a release has left."""

import json

import pytest

from tests.compatibility.home.snapshots import HOMES, restore
from tests.lab.cluster import Cluster
from tests.lab.counts import counts_in


@pytest.mark.parametrize("version", sorted({"0.1.0", *(path.name for path in HOMES.iterdir())}))
def test_a_released_home_comes_up_as_it_was(version, tmp_path):
    restore(HOMES / version, home := tmp_path / "home")
    token = json.loads((home / "client.json").read_text())["token"]
    (console,) = (path.read_bytes() for path in home.glob("control/output/*/console/*"))
    with Cluster(home) as cluster:
        cluster.vmq("up", "--detach")

        # `down` had drained host1, and an admin host2.
        hosts = cluster.json("host", "list", token=token)
        assert {host["name"]: host["state"] for host in hosts} == {
            "host1": "up",
            "host2": "draining",
        }
        for host in hosts:
            assert (host["bookable"]["cpus"], host["bookable"]["memory_mib"]) == (1, 256)
            assert host["capabilities"]["labels"] == {"rack": "3"}

        assert cluster.client.jobs.get("ended").state == "cancelled"
        assert counts_in(console.decode(errors="replace"))
        assert b"".join(cluster.client.vms.logs("ended")) == console
        assert cluster.wait_for_state("queued", "running").vms[0].host == "host1"
