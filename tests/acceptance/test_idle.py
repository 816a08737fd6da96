"""`--suspend-idle` on real guests, beyond the test in `test_sessions.py`."""

import socket
import subprocess

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.idleness import SPAN_S, WORKER, assert_runs_on
from tests.lab.sshd_guest import sshd_image

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), worker=WORKER, hosts=1) as cluster:
        cluster.vmq("image", "add", "sshd", sshd_image(), "--memory", "128M")
        yield cluster


def test_a_console_and_a_display_wake_a_guest_and_keep_it_running(cluster):
    cluster.submit("screen", vnc=True, suspend_idle_s=SPAN_S)
    cluster.wait_for_state("screen", "suspended")
    assert "brings it back" in cluster.vmq("show", "screen")
    with cluster.start("console", "screen", stdin=subprocess.PIPE) as console:
        assert console.stderr.readline().startswith("waking screen")
        assert console.stderr.readline().startswith("attached to screen")
        assert_runs_on(cluster, "screen")
    cluster.wait_for_state("screen", "suspended")

    host, _, port = cluster.json("vnc", "screen")["address"].rpartition(":")
    with socket.create_connection((host, port)):
        assert_runs_on(cluster, "screen")
    cluster.wait_for_state("screen", "suspended")

    assert cluster.json("wake", "screen", "--wait")["vm"]["state"] == "running"
    cluster.vmq("suspend", "screen", "--wait")
    assert "suspended by admin" in cluster.refused("wake", "screen")
    assert "suspended, not running" in cluster.refused("console", "screen")


def test_a_connection_over_a_user_mode_network_keeps_a_guest_running(cluster):
    cluster.submit("caller", image="sshd", suspend_idle_s=SPAN_S)
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"sleep 600 | nc 10.0.2.2 {server.getsockname()[1]}"
        await_address = "until ip address | grep -qF 10.0.2.; do sleep 1; done"
        script = f"{await_address}; setsid sh -c '{call}' > /dev/null 2>&1 < /dev/null &"
        cluster.client.vms.exec("caller", ["sh", "-c", script])
        server.settimeout(90)
        with server.accept()[0]:
            assert_runs_on(cluster, "caller")
    cluster.wait_for_state("caller", "suspended")


@pytest.mark.timeout(2400)
def test_the_default_thresholds_hold_for_an_idle_debian(tmp_path):
    with local_cluster(tmp_path, hosts=1, host_memory="512M") as cluster:
        cluster.vmq("image", "add", "debian", debian_image(), "--memory=512M")
        cluster.submit("desk", image="debian", suspend_idle_s=30)
        with cluster.client.vms.session("desk", timeout_s=1200) as session:
            session.capture(["cloud-init", "status", "--wait"])
            boot = session.capture(["cat", "/proc/sys/kernel/random/boot_id"]).stdout
        cluster.wait_for_state("desk", "suspended", timeout_s=600)
        again = cluster.client.vms.exec("desk", ["cat", "/proc/sys/kernel/random/boot_id"])
        assert (again.returncode, again.stdout) == (0, boot)
