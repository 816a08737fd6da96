"""A worker that may not capture packets takes a guest's address from libvirt's leases."""

import json
import tomllib

import pytest
import tomli_w

from tests.lab.linux_guest import linux_image
from tests.lab.network import network_lab
from tests.lab.waiting import wait_for

NETWORK = """
<network>
  <name>lab</name> <forward mode='open'/> <bridge name='lab0' stp='off'/>
  <ip address='203.0.113.1' prefix='24'>
    <dhcp><range start='203.0.113.10' end='203.0.113.99'/></dhcp>
  </ip>
</network>
"""


@pytest.mark.slow
def test_without_the_right_to_capture_a_worker_says_so_once_and_uses_the_leases(tmp_path):
    with network_lab(tmp_path, hypervisors=1) as lab:
        (node,) = lab.hypervisors
        node.run("virsh", "net-create", "/dev/stdin", input=NETWORK)
        node.run("vmq", "up", "--detach", "--driver=test")
        generated = tomllib.loads(node.run("cat", "/var/lib/vmq/generated/host1.toml"))
        settings = json.loads(node.run("vmq", "host", "add", "real", "--json"))
        settings |= {
            "api_url": generated["api_url"],
            "heartbeat": "1s",
            "libvirt": {"accel": "tcg"},
        }
        node.run("sh", "-c", "cat > /etc/worker.toml", input=tomli_w.dumps(settings))
        with (tmp_path / "worker.log").open("w") as log:
            without_the_right = ("setpriv", "--bounding-set=-net_raw")
            node.spawn(*without_the_right, "vmq", "worker", "--config=/etc/worker.toml", stderr=log)

        node.run("vmq", "image", "add", "linux", linux_image(), "--memory=128M")
        node.run("vmq", "network", "add", "lab", "--libvirt", "lab")
        wait_for(lambda: '"up"' in node.run("vmq", "host", "show", "real", "--json"), "the host")
        node.run("vmq", "submit", "--image=linux", "--name=web", *["--network=lab"] * 2, "--wait")

        def addresses():
            found = json.loads(node.run("vmq", "show", "web", "--json"))["vms"][0]["addresses"]
            return len(found) == 2 and found

        for address in wait_for(addresses, "an address for each interface"):
            assert f" {address}/24 " in node.run("virsh", "net-dhcp-leases", "lab")
        assert (tmp_path / "worker.log").read_text().count("may not capture") == 1
