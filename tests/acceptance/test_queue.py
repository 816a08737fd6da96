"""More real guests than fit, through the installed command line."""

import json
import signal

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for

TICK = ("submit", "--image", "tick", "--memory", "128M")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with local_cluster(home, hosts=2, host_cpus=4, host_memory="256M") as cluster:
        yield cluster


def states(cluster):
    return {job["name"]: job["state"] for job in cluster.json("list", "--all")}


def fill(cluster):
    cluster.wait_for_state(cluster.submit("filler", count=2, memory_mib=256).id, "running")


def test_six_guests_take_turns_on_room_for_four(cluster):
    names = ["one", "two", "three", "four", "five", "six"]
    for name in names:
        assert "time limit of 1d" in cluster.vmq(*TICK, "--name", name)
    for name in names[:4]:
        cluster.wait_for_state(name, "running")
        assert cluster.wait_for_more_counts(name)[0] == 0
    assert cluster.vmq("logs", "one").startswith("tick 00000000\n")
    assert [len(cluster.domains(host)) for host in ("host1", "host2")] == [2, 2]
    assert [entry["name"] for entry in cluster.json("queue")] == ["five", "six"]
    assert "memory" in cluster.vmq("why", "five")

    cluster.vmq("destroy", "one", "--wait")
    cluster.wait_for_state("five", "running")
    assert cluster.json("show", "six")["state"] == "queued"
    cluster.vmq("shutdown", "two", "--wait")
    cluster.wait_for_state("six", "running")

    for name in names[4:]:
        assert cluster.wait_for_more_counts(name)[0] == 0
    expected = {"one": "cancelled", "two": "done"} | dict.fromkeys(names[2:], "running")
    assert expected.items() <= states(cluster).items()
    assert len(cluster.guest_pids()) == 4


def test_waiting_says_why_on_stderr_and_leaves_stdout_to_the_json(cluster):
    fill(cluster)
    with cluster.start(*TICK, "--name", "waiter", "--wait", "--json") as waiting:
        assert "(waiter) is queued" in waiting.stderr.readline()
        cluster.vmq("destroy", "filler")
        job = json.loads(waiting.communicate()[0])
    assert (waiting.returncode, job["state"]) == (0, "running")


def test_waiting_fails_if_the_job_never_runs_and_ctrl_c_leaves_the_job(cluster):
    fill(cluster)
    with cluster.start(*TICK, "--name", "dropped", "--wait") as waiting:
        waiting.stderr.readline()
        cluster.vmq("destroy", "dropped")
        assert "job dropped is cancelled" in waiting.communicate()[1]
    assert waiting.returncode == 1

    with cluster.start(*TICK, "--name", "left", "--wait") as waiting:
        waiting.stderr.readline()
        waiting.send_signal(signal.SIGINT)
        assert waiting.communicate()[1].splitlines()[-1] == "vmq: interrupted"
    assert waiting.returncode == 1
    assert states(cluster)["left"] == "queued"


def test_following_the_logs_ends_with_the_guest(cluster):
    cluster.vmq(*TICK, "--name", "brief", "--wait")
    with cluster.start("logs", "brief", "--follow") as following:
        first = following.stdout.readline()
        cluster.vmq("shutdown", "brief")
        rest = following.stdout.read()
    assert following.returncode == 0
    assert first + rest == cluster.output("brief")


def test_a_guest_can_be_inspected_and_moved_between_the_local_hosts(cluster):
    cluster.vmq(*TICK, "--name", "mover", "--vnc", "--wait")
    source = cluster.json("show", "mover")["vms"][0]["host"]
    assert "running" in cluster.vmq("monitor", "mover", "info", "status")
    assert cluster.json("vnc", "mover")["address"].startswith("127.0.0.1:")
    assert "holds tick" in cluster.vmq("cdrom", "mover", "tick", "--wait")
    assert f"moved from {source}" in cluster.vmq("migrate", "mover", "--wait")
    assert cluster.domains(source) == []
    wait_for(lambda: cluster.client.reports.stats("mover"), "a sample from its new host")
    assert "mover" in cluster.vmq("stats")
    cluster.assert_count_goes_on("mover")


def test_a_job_that_waits_for_maintenance_is_told_so_and_starts_after_it(cluster):
    booked = cluster.json("host", "maintenance", "add", "host1", "--time", "1h")
    wait_for(lambda: "in maintenance until" in cluster.vmq("host", "list"), "the maintenance")
    cluster.vmq(*TICK, "--name", "pinned", "--host", "host1")
    answer = cluster.json("why", "pinned")
    assert answer["reason"].startswith("host host1 is in maintenance until")
    assert answer["estimated_start"] > booked["end"]
    cluster.vmq("host", "maintenance", "remove", str(booked["id"]))
    cluster.wait_for_state("pinned", "running")


@pytest.mark.slow
def test_a_users_cap_keeps_a_job_waiting_and_closing_the_project_leaves_no_guest(cluster):
    cluster.vmq("project", "add", "course", "--isolated", "--user-max-jobs", "1")
    token = cluster.json("user", "add", "ada", "--project", "course")["token"]
    first = cluster.json(*TICK, "--keep", "--wait", token=token)["id"]
    second = cluster.submit(project="course", user="ada").id
    assert "user ada may run 1 job at once" in cluster.client.jobs.why(second).reason
    cluster.client.limits.change("course", "ada", max_jobs=2)
    cluster.wait_for_more_counts(cluster.wait_for_state(second, "running").id)
    vm = cluster.client.jobs.get(first).vms[0].id

    cluster.vmq("project", "close", "course", "--yes")
    for host in ("host1", "host2"):
        assert cluster.domains(host) == []
        assert not list(cluster.state_dir(host).rglob(f"*{vm}*/*.qcow2"))
    assert [row.user for row in cluster.client.reports.usage(project="course")] == ["ada"]
