"""The everyday and the administrator's commands, against a cluster on libvirt's test driver."""

import csv
import hashlib
import json
import tomllib

import pytest

from tests.lab.cluster import local_cluster
from vmq.client import Command


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with local_cluster(home, driver="test", host_cpus=8, host_memory="8G") as cluster:
        yield cluster


def test_a_job_file_is_tried_submitted_once_and_accounted_for(cluster, tmp_path):
    path = tmp_path / "job.toml"
    path.write_text('image = "tick"\nname = "pair"\ncount = 2\ntime = "1h"')
    assert "host1" in cluster.vmq("submit", "-f", path, "--dry-run")
    submit = ("submit", "-f", path, "--cpus", 2, "--idempotency-key", "once", "--wait")
    job = cluster.json(*submit)
    assert cluster.json(*submit)["id"] == job["id"]
    assert "is now 1h30m" in cluster.vmq("extend", "pair", "30m")
    assert cluster.json("priority", "pair", -5)["priority"] == -5
    assert "pair-1" in cluster.vmq("show", "pair")
    assert "(pair) is paused" in cluster.vmq("pause", "pair", "--wait")
    assert "pair" in cluster.vmq("list", "--state", "paused")
    cluster.vmq("destroy", "pair", "--wait")

    assert "cancelled" in cluster.vmq("events", job["id"])
    [row] = csv.DictReader(cluster.vmq("usage", "--csv").splitlines())
    assert (row["user"], float(row["cpu_hours"]) > 0) == ("admin", True)
    assert "default" in cluster.vmq("shares")
    assert len(list(csv.DictReader(cluster.vmq("export").splitlines()))) == 1


def test_watchers_print_a_line_of_json_for_each_change(cluster):
    with (
        cluster.start("list", "--watch", "--json") as listing,
        cluster.start("events", "--follow", "--limit", 1, "--json") as events,
    ):
        try:
            assert json.loads(listing.stdout.readline()) == []
            events.stdout.readline()
            cluster.submit("watched")
            assert json.loads(listing.stdout.readline())[0]["name"] == "watched"
            assert any(json.loads(line)["state"] == "running" for line in events.stdout)
        finally:
            listing.kill()
            events.kill()
    cluster.clear()


def test_a_class_joins_a_project_and_a_token_is_revoked(cluster, tmp_path):
    cluster.vmq("project", "add", "cs101", "--max-cpus", 4, "--rights", "at,now")
    project = cluster.json("project", "set", "cs101", "--max-cpus", "none", "--ttl", "2h")
    assert (project["max_cpus"], project["ttl_s"], project["rights"]) == (None, 7200, ["at", "now"])
    assert "at,now" in cluster.vmq("project", "list")
    path = tmp_path / "class.csv"
    path.write_text("name\nada\nbo\n")
    tokens = cluster.vmq("user", "import", path, "--project", "cs101", "--expires", "1d", "--csv")
    ada = next(csv.DictReader(tokens.splitlines()))["token"]
    [token] = cluster.json("user", "tokens", token=ada)
    assert (token["user"], token["expires_at"] is None) == ("ada", False)
    cluster.vmq("user", "revoke", "ada", token["id"])
    assert "token" in cluster.refused("list", token=ada)
    assert cluster.json("user", "set", "bo", "--admin")["admin"]
    cluster.vmq("user", "remove", "bo")
    assert [line.split()[0] for line in cluster.vmq("user", "list").splitlines()[1:]] == [
        "ada",
        "admin",
    ]


def test_images_and_networks_are_added_and_listed(cluster, tmp_path):
    path, content = tmp_path / "disk.raw", bytes(4096)
    path.write_bytes(content)
    checksum = hashlib.sha256(content).hexdigest()
    cluster.vmq("image", "add", "blank", path, "--checksum", f"sha256:{checksum.upper()}")
    assert checksum[:12] in cluster.vmq("image", "list")
    cluster.vmq("network", "add", "lab", "--bridge", "br0", "--project", "default")
    assert cluster.json("network", "set", "lab", "--all-projects")["projects"] is None
    assert "br0" in cluster.vmq("network", "list")


def test_a_host_is_added_described_and_booked(cluster):
    settings = tomllib.loads(cluster.vmq("host", "add", "node7"))
    assert settings.keys() == {"name", "host_token", "broker_url", "api_url"}
    cluster.vmq("host", "remove", "node7")
    cluster.vmq("host", "set", "host1", "--label", "rack=a3", "--note", "[red]\x1b[2J")
    assert r"[red]\x1b[2J" in cluster.vmq("host", "list")
    assert "rack=a3" in cluster.vmq("host", "show", "host1")
    assert cluster.json("host", "drain", "host1", "--wait")["state"] == "draining"
    assert cluster.json("host", "undrain", "host1")["state"] == "up"
    booking = cluster.json("host", "maintenance", "add", "host1", "--time", "2h", "--note", "fan")
    assert "fan" in cluster.vmq("host", "maintenance", "list")
    cluster.vmq("host", "maintenance", "remove", booking["id"])
    assert cluster.client.hosts.maintenance() == []


def test_the_command_exit_ends_at_once_with_its_status(cluster, tmp_path):
    (blank := tmp_path / "blank").write_bytes(bytes(4096))
    cluster.vmq("image", "add", "no-guest", blank, "--memory", "128M")
    jobs, command = cluster.client.jobs, Command(argv=("exit", "3"))
    array = jobs.wait_for_result(cluster.submit(image="no-guest", array="1-20", command=command).id)
    assert array.tasks == {"failed": 20}
    tasks = jobs.list(array=array.id, ended=True)
    assert [(task.state, task.exit_status) for task in tasks] == [("done", 3)] * 20
    assert "exit 3" in cluster.output(tasks[0].id)
    assert not any((cluster.state_dir("host1") / "vms" / task.vms[0].id).exists() for task in tasks)
