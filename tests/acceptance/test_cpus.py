"""What Linux sees of its CPU, before and after it moves."""

import re

import pytest

from tests.lab.cluster import linux_cluster
from tests.lab.waiting import wait_for
from vmq.model.vms import GuestPort

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    worker = {"libvirt": {"cpu_model": "host-model"}}
    home = tmp_path_factory.mktemp("home")
    with linux_cluster(home, worker=worker, hosts=2, host_memory="512M") as cluster:
        yield cluster


def flags(cluster):
    with cluster.client.vms.tunnel("web", GuestPort.CONSOLE) as console:
        console.send(b"grep ^flags /proc/cpuinfo\r")
        seen = b""
        for data in console:
            if found := re.search(rb"flags\s+: (.*)\r?\n", seen := seen + data):
                return set(found[1].decode().split())
    raise AssertionError(f"the console closed after {seen}")


@pytest.mark.parametrize("options", [(), ("--nested",)])
def test_linux_has_avx2_and_nesting_only_if_asked_and_runs_on_after_moves(cluster, options):
    cluster.vmq("submit", "--name", "web", "--image", "linux", "--network", "none", *options)
    wait_for(lambda: "vendor-data exited with 0" in cluster.output("web"), "the guest to boot")
    began = flags(cluster)
    assert began & {"avx2", "svm"} == ({"avx2", "svm"} if options else {"avx2"})
    assert ("the host's (" in cluster.vmq("show", "web")) == bool(options)
    for verb in ("migrate", "suspend", "migrate", "resume"):
        cluster.vmq(verb, "web", "--wait")
    assert flags(cluster) == began
    assert re.search(r"CPU of new VMs\W+\S+, x86-64-v3", cluster.vmq("host", "show", "host1"))
