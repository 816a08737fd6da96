"""`vmq up`, `down` and `status`, with real servers and guests."""

import os
import signal
import stat

import psutil
import pytest

from tests.lab.cluster import Cluster
from tests.lab.waiting import wait_for
from vmq.client import Verb

ROLES = ["api", "beat", "control", "libvirtd", "redis", "worker"]


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    """Its home is too long for a socket's path, and under a folder that only we can enter."""
    home = tmp_path_factory.mktemp("home") / ("a long näme " * 10).strip()
    with Cluster(home) as cluster:
        cluster.up(host_cpus=2, host_memory="256M")
        yield cluster


def run_guest(cluster, name, **fields):
    job = cluster.wait_for_state(cluster.submit(name, memory_mib=128, **fields).id, "running")
    cluster.wait_for_more_counts(name)
    return job


def test_status_names_every_process_and_a_second_up_is_refused(cluster):
    status = cluster.json("status")
    assert sorted(process["role"] for process in status["processes"]) == ROLES
    pids = {status["supervisor_pid"], *(process["pid"] for process in status["processes"])}
    assert pids == {process.pid for process in cluster.processes()}
    assert status["hosts"][0]["libvirt_uri"] in cluster.vmq("status")
    assert "already up" in cluster.refused("up", "--detach")
    [host] = cluster.json("host", "list")
    assert (host["state"], host["bookable"]["cpus"], host["memory_mib"]) == ("up", 2, 256)


def test_servers_listen_on_loopback_and_secrets_stay_private(cluster):
    processes = cluster.processes()
    sockets = [each for process in processes for each in process.net_connections("tcp")]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    password = (
        (cluster.home / "generated/redis.conf").read_text().split("requirepass ")[1].split()[0]
    )
    assert not any(password in " ".join(process.cmdline()) for process in processes)
    files = [cluster.home / "client.json", *cluster.home.glob("generated/*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


def test_killed_children_come_back_and_the_guest_never_stops(cluster):
    run_guest(cluster, "survivor")
    guests, killed = cluster.guest_pids(), set(cluster.pids())
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(set(cluster.pids()) - killed) == len(ROLES), "every child to be back")
    cluster.client.with_retries(cluster.client.about)
    cluster.assert_count_goes_on("survivor")
    assert cluster.guest_pids() == guests
    run_guest(cluster, "newcomer")


def test_down_refuses_or_suspends_and_the_next_up_finds_everything(cluster):
    url = cluster.client.url
    run_guest(cluster, "sleeper", cpus=2)
    cluster.submit("next", memory_mib=128)
    assert "guests are running (sleeper)" in cluster.refused("down")

    cluster.vmq("down", "--suspend")
    assert cluster.processes() == []
    assert "cannot reach the cluster" in cluster.refused("list")
    assert "no cluster is up" in cluster.refused("status")
    assert "no cluster is up" in cluster.vmq("down")

    assert cluster.up()["url"] == url
    assert cluster.client.hosts.get("host1").memory_mib == 256
    cluster.wait_for_state("next", "running")
    assert [e.state for e in cluster.client.reports.events("next")].count("starting") == 1
    cluster.client.jobs.act("next", Verb.DESTROY)
    cluster.vmq("resume", "sleeper", "--wait")
    cluster.assert_count_goes_on("sleeper")


@pytest.mark.slow
def test_down_destroy_never_discards_a_kept_disk(cluster):
    kept, temporary = run_guest(cluster, "kept", keep=True), run_guest(cluster, "passing")
    cluster.vmq("down", "--destroy")
    assert cluster.processes() == []
    disks = cluster.home.glob("hosts/host1/**/disk0.qcow2")
    assert [disk.parent.name for disk in disks] == [kept.vms[0].id]

    cluster.up()
    assert cluster.client.jobs.get(temporary.id).state == "cancelled"
    assert cluster.client.jobs.get(kept.id).state == "stopped"
    assert cluster.json("start", "kept", "--wait")[0]["state"] == "running"


@pytest.mark.slow
def test_guests_are_adopted_after_a_killed_supervisor_and_after_down(cluster):
    run_guest(cluster, "adoptee")
    guests, orphans = cluster.guest_pids(), set(cluster.pids())
    os.kill(cluster.json("status")["supervisor_pid"], signal.SIGKILL)
    wait_for(lambda: cluster.json("status")["supervisor_pid"] is None)
    assert "--leave-running" in cluster.refused("down")

    supervisor = cluster.up()["supervisor_pid"]
    assert not orphans & {process.pid for process in cluster.processes()}
    cluster.assert_count_goes_on("adoptee")

    for pid in (supervisor, *cluster.pids("api")):
        os.kill(pid, signal.SIGKILL)
    assert "left running: 1" in cluster.vmq("down", "--leave-running")
    assert [process.pid for process in cluster.processes()] == guests

    cluster.up()
    cluster.assert_count_goes_on("adoptee")
    assert cluster.guest_pids() == guests


def test_in_the_foreground_ctrl_c_stops_everything(tmp_path):
    with Cluster(tmp_path) as cluster, cluster.start("up", "--driver", "test") as up:
        try:
            assert up.stdout.readline().startswith("vmq is up at http://127.0.0.1:")
            cluster.vmq("submit", "--image", "tick", "--wait")
        finally:
            up.send_signal(signal.SIGINT)
        assert up.communicate()[1] == "vmq is down\n"
        assert up.returncode == 0
        assert cluster.processes() == []
