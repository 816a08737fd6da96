"""A Wiki client on a socket, in charge of real guests."""

import socket
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from tests.lab.cluster import Cluster, local_cluster
from tests.lab.maui import KEY, Maui, connect, exchange, reply_on
from tests.lab.ports import free_port
from tests.lab.waiting import wait_for
from vmq.wiki.framing import signed_frame

pytestmark = pytest.mark.slow

OK = "SC=0 RESPONSE=ok"
GET_NODES = "CMD=GETNODES ARG=0:ALL"


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def hook_log(tmp_path_factory):
    return tmp_path_factory.mktemp("hooks") / "calls"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, port, hook_log):
    hook = {"command": ["sh", "-c", 'echo "$VMQ_HOOK_EVENT $VMQ_HOOK_VM" >> "$0"', str(hook_log)]}
    with local_cluster(
        tmp_path_factory.mktemp("home"),
        control={"wiki": {"timeout": "3s"}},
        worker={"hooks": {"before_create": [hook], "after_destroy": [hook]}},
        host_cpus=4,
        host_memory="128M",
        wiki_port=port,
        wiki_key=hex(KEY),
    ) as cluster:
        yield cluster


@pytest.fixture
def maui(cluster, port):
    return Maui(partial(exchange, port))


def test_maui_lists_starts_preempts_resumes_and_cancels_guests(cluster, maui, hook_log):
    assert maui.nodes() == {"host1": {"STATE": "Unknown", "CPROC": "4", "CMEMORY": "128"}}
    low, high = cluster.submit("low", keep=True, time_s=3600), cluster.submit("high")
    assert (maui.state(low), maui.record(low)["WCLIMIT"]) == ("Idle", "3600")
    assert "Maui has not started it" in cluster.vmq("why", "low")
    assert cluster.guest_pids() == []

    assert maui.start(low, "host1") == OK
    assert maui.start(high, "host1").startswith("SC=-1 ")
    wait_for(lambda: maui.state(low) == "Running", "low to run")
    cluster.wait_for_more_counts("low")

    assert (maui.suspend(low), maui.start(high, "host1")) == (OK, OK)
    assert maui.state(low) == "Suspended"
    cluster.wait_for_more_counts("high")
    assert len(cluster.guest_pids()) == 1

    assert (maui.cancel(high), maui.resume(low)) == (OK, OK)
    assert (maui.state(high), maui.state(low)) == ("Removed", "Running")
    cluster.wait_for_state("low", "running")
    cluster.assert_count_goes_on("low")

    assert maui.cancel(low, "WALLCLOCK") == OK
    assert maui.state(low) == "Completed"
    cluster.wait_for_state("low", "stopped")
    assert cluster.guest_pids() == []
    assert cluster.client.hosts.get("host1").booked.disk_mib > 0, "the kept disk stays"
    assert {"before_create high", "after_destroy high"} <= set(hook_log.read_text().splitlines())


def test_each_bad_request_gets_a_signed_refusal(maui, port):
    now = datetime.now(UTC)
    for frame, code in (
        (signed_frame(GET_NODES, KEY + 1, now), -422),
        (signed_frame(GET_NODES, KEY, now - timedelta(hours=1)), -350),
        (signed_frame("CMD=MODIFYJOB ARG=web.1", KEY, now), -810),
        (b"00000022\n" + GET_NODES.encode(), -300),
        (b"99999999\n" + b"x" * 100_000, -246),
        (b"GET / HTTP/1.1\r\n\r\n", -240),
    ):
        assert maui.read(exchange(port, frame)).startswith(f"SC={code} ")


def test_idle_and_cut_off_clients_are_refused_and_hold_up_no_other(maui, port):
    idle, cut_off = [connect(port) for _ in range(50)], connect(port)
    cut_off.sendall(b"00000100\nCK=")
    cut_off.shutdown(socket.SHUT_WR)
    assert list(maui.nodes()) == ["host1"]
    for connection in (cut_off, *idle):
        assert maui.read(reply_on(connection)).startswith("SC=-244 ")


def test_the_bridge_is_a_process_of_the_cluster_and_needs_a_key(cluster, port, tmp_path):
    assert len(cluster.pids("wiki")) == 1
    assert hex(KEY) not in cluster.vmq("status", "--json") + cluster.log_tails()
    with Cluster(tmp_path) as keyless:
        assert "needs --wiki-key" in keyless.refused("up", "--detach", "--wiki-port", port, code=2)
