"""Suspending, moving and keeping guests, on two real hypervisors that share no storage."""

import socket

import pytest

from tests.lab.cluster import linux_cluster
from tests.lab.waiting import wait_for
from vmq.client import Verb

HOSTS = {"host1", "host2"}
KEEPS_A_FILE = """#!/bin/sh
[ -e /data/file ] || head -c 1000000 /dev/urandom > /data/file
(
    while :; do
        echo 3 > /proc/sys/vm/drop_caches
        echo "file $(md5sum < /data/file)"
        sleep 1
    done
) &
"""
MARKS_DISKS = """#!/bin/sh
touch /data/marks
marks=$(wc -l < /data/marks)
disk_mib=$(($(cat /sys/block/vda/size) / 2048))
echo "found $marks $(tr -cd x < /dev/vdb | wc -c) $disk_mib $(awk '{print $2; exit}' /proc/meminfo)"
while :; do
    echo >> /data/marks
    echo x | dd of=/dev/vdb bs=2 seek=$marks conv=fsync 2> /dev/null
    echo "marked $((marks += 1))"
    sleep 0.3
done &
"""


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with linux_cluster(tmp_path_factory.mktemp("home"), hosts=2, host_memory="256M") as cluster:
        yield cluster


@pytest.fixture
def cluster(cluster):
    yield cluster
    for host in HOSTS:
        cluster.client.hosts.undrain(host)


def host_of(cluster, job):
    return cluster.client.jobs.get(job).vms[0].host


def other(host):
    (name,) = HOSTS - {host}
    return name


def next_checksum(cluster, vm):
    """The guest reads its file from the disk afresh for each line that it prints."""

    def printed():
        lines = cluster.output(vm).split("\n")[:-1]
        return [line.split()[1] for line in lines if line.startswith("file ")]

    before = len(printed())
    return wait_for(lambda: printed()[before + 1 :], "the guest to read its file")[-1]


def files_of_vms(cluster, host):
    return list((cluster.state_dir(host) / "vms").rglob("*"))


def test_a_linux_guest_lives_through_every_move(cluster, tmp_path):
    (tmp_path / "user-data").write_text(KEEPS_A_FILE)
    cluster.vmq(
        *("submit", "--image", "linux", "--name", "web", "--network", "none"),
        *("--user-data", tmp_path / "user-data", "--wait"),
    )
    first, checksum = host_of(cluster, "web"), next_checksum(cluster, "web")
    assert "hostname web" in cluster.output("web")

    cluster.vmq("pause", "web", "--wait")
    assert cluster.json("show", "web")["state"] == "paused"
    cluster.vmq("unpause", "web", "--wait")
    cluster.assert_count_goes_on("web")

    cluster.vmq("suspend", "web", "--wait")
    assert cluster.json("show", "web")["state"] == "suspended"
    assert cluster.guest_pids() == []
    assert cluster.json("host", "show", first)["booked"]["memory_mib"] == 0

    cluster.vmq("submit", "--image", "tick", "--memory", "256M", "--host", first, "--name", "full")
    cluster.wait_for_state("full", "running")
    cluster.vmq("resume", "web", "--wait")
    assert host_of(cluster, "web") == other(first)
    cluster.assert_count_goes_on("web")
    assert "cannot move" in cluster.refused("migrate", "web")

    cluster.vmq("destroy", "full", "--wait")
    cluster.vmq("migrate", "web", "--to", first, "--wait")
    assert host_of(cluster, "web") == first
    cluster.assert_count_goes_on("web")

    cluster.vmq("host", "drain", first, "--evacuate", "--wait")
    assert host_of(cluster, "web") == other(first)
    assert (cluster.domains(first), files_of_vms(cluster, first)) == ([], [])
    cluster.assert_count_goes_on("web")
    assert next_checksum(cluster, "web") == checksum

    cluster.vmq("shutdown", "web", "--wait")
    assert cluster.json("show", "web")["state"] == "done"
    for host in HOSTS:
        assert (cluster.domains(host), files_of_vms(cluster, host)) == ([], [])
        shown = cluster.json("host", "show", host)
        assert (shown["booked"]["disk_mib"], shown["strays"]) == (0, [])
    transfers = cluster.home / "control" / "transfers"
    wait_for(lambda: not any(transfers.iterdir()), "the API to drop the files that it passed on")


def test_an_evacuation_takes_stopped_and_suspended_vms_along(cluster):
    for name in ("stopped", "suspended"):
        cluster.submit(name, host="host1", keep=True)
        cluster.wait_for_more_counts(name)
    cluster.vmq("shutdown", "stopped", "--wait")
    cluster.vmq("suspend", "suspended", "--wait")
    assert "holds the guests or disks of 2 VMs" in cluster.refused("host", "remove", "host1")

    cluster.vmq("host", "drain", "host1", "--evacuate", "--wait")
    assert files_of_vms(cluster, "host1") == []
    cluster.vmq("resume", "suspended", "--wait")
    cluster.vmq("start", "stopped", "--wait")
    assert {host_of(cluster, job) for job in ("stopped", "suspended")} == {"host2"}
    cluster.assert_count_goes_on("suspended")
    wait_for(lambda: cluster.counts("stopped").count(0) == 2, "the log to hold both boots")


@pytest.mark.slow
def test_a_saved_image_holds_what_the_guest_wrote_and_outlives_its_name(cluster):
    cluster.submit("maker", image="linux", keep=True, networks=(), user_data=KEEPS_A_FILE)
    checksum = next_checksum(cluster, "maker")
    assert "it is running" in cluster.refused("image", "save", "maker", "made")
    cluster.vmq("shutdown", "maker", "--wait")
    cluster.vmq("image", "save", "maker", "made", "--wait")
    (made,) = [image for image in cluster.json("image", "list") if image["name"] == "made"]
    assert (made["project"], made["shared"], made["format"]) == ("default", False, "qcow2")

    shows_disks = KEEPS_A_FILE + "echo sectors $(cat /sys/block/vd?/size)\n"
    sizes = {"disk_mib": 200, "data_disks_mib": (10,)}
    cluster.submit("copy", image="made", networks=(), user_data=shows_disks, **sizes)
    assert next_checksum(cluster, "copy") == checksum
    assert f"sectors {200 * 2048} {10 * 2048}" in cluster.output("copy")

    cluster.vmq("suspend", "copy", "--wait")
    cluster.vmq("image", "remove", "made")
    cluster.vmq("host", "drain", host_of(cluster, "copy"))
    cluster.vmq("resume", "copy", "--wait")
    assert next_checksum(cluster, "copy") == checksum


@pytest.mark.slow
def test_a_snapshot_of_a_writing_guest_follows_it_and_brings_its_disks_back(cluster):
    def printed(word):
        lines = (line.split() for line in cluster.output("web").split("\n")[:-1])
        return [[*map(int, words[1:])] for words in lines if words[:1] == [word]]

    def next_mark():
        seen = len(printed("marked"))
        return wait_for(lambda: printed("marked")[seen:], "a write", timeout_s=180)[-1][0]

    def found_at_boot(number):
        return wait_for(lambda: printed("found")[number:], "a boot", timeout_s=180)[0]

    def finish(operation):
        cluster.client.operations.wait(operation.id)

    size = {"disk_mib": 100, "data_disks_mib": (1,)}
    cluster.submit("web", image="linux", keep=True, networks=(), user_data=MARKS_DISKS, **size)
    before = next_mark()
    cluster.vmq("snapshot", "add", "web", "first", "--wait")
    finish(cluster.client.vms.migrate("web"))
    after = next_mark()
    wait_for(lambda: next_mark() > after + 2, "writes that the snapshot cannot hold")

    assert "give --yes" in cluster.refused("snapshot", "restore", "web", "first", code=2)
    cluster.vmq("snapshot", "restore", "web", "first", "--yes", "--wait")
    first, second, *_ = found_at_boot(1)
    assert before <= second <= after
    assert first - second in (0, 1), "both disks are of one moment"

    cluster.client.jobs.act("web", Verb.SHUTDOWN)
    cluster.wait_for_state("web", "stopped")
    cluster.vmq("rebuild", "web", "--yes", "--wait")
    cluster.vmq("resize", "web", "--memory=192M", "--disk=200M")
    finish(cluster.client.vms.migrate("web"))
    cluster.client.jobs.act("web", Verb.START)
    *disks, memory_kib = found_at_boot(2)
    assert (disks, memory_kib > 128 * 1024) == ([0, 0, 200], True)

    (shown,) = cluster.json("snapshot", "list", "web")
    assert (shown["state"], shown["size_mib"] < 10) == ("ready", True), "it holds no image"
    finish(cluster.client.snapshots.remove("web", "first"))
    assert not [path for host in HOSTS for path in cluster.state_dir(host).rglob("snapshot-*")]


@pytest.mark.slow
def test_a_cancelled_migration_leaves_the_guest_running_at_the_source(cluster):
    cluster.submit("slow", image="linux", networks=(), host="host1")
    cluster.wait_for_more_counts("slow")
    with cluster.libvirt("host1") as connection:
        connection.listAllDomains()[0].migrateSetMaxSpeed(1)
    number = cluster.json("migrate", "slow")["id"]
    wait_for(lambda: cluster.client.operations.get(number).progress is not None, "progress")
    assert [host.booked.memory_mib for host in cluster.client.hosts.list()] == [128, 128]

    assert "stays on host1" in cluster.vmq("migrate", "slow", "--cancel", "--wait")
    assert (cluster.domains("host2"), files_of_vms(cluster, "host2")) == ([], [])
    cluster.assert_count_goes_on("slow")


def test_a_group_suspends_and_resumes_together(cluster):
    cluster.submit("pair", count=2, apart=True)
    for vm in ("pair-0", "pair-1"):
        cluster.wait_for_more_counts(vm)
    cluster.vmq("suspend", "pair", "--wait")
    assert cluster.guest_pids() == []
    cluster.vmq("resume", "pair", "--wait")
    assert {vm["host"] for vm in cluster.json("show", "pair")["vms"]} == HOSTS
    for vm in ("pair-0", "pair-1"):
        cluster.assert_count_goes_on(vm)


def test_an_owner_reaches_the_machine_and_an_admin_its_monitor(cluster):
    token = cluster.json("user", "add", "ada", "--project", "default")["token"]
    cluster.vmq("submit", "--image", "tick", "--name", "box", "--vnc", "--wait", token=token)
    cluster.wait_for_more_counts("box")

    assert "only an admin" in cluster.refused("monitor", "box", "info status", token=token)
    assert "running" in cluster.vmq("monitor", "box", "info status")

    cluster.vmq("cdrom", "box", "tick", "--wait", token=token)
    (tick,) = [image for image in cluster.client.images.list() if image.name == "tick"]
    assert cluster.vmq("monitor", "box", "info block").count(tick.sha256) == 2

    display = cluster.client.vms.open_display("box")
    address, _, port = cluster.client.operations.wait(display.operation.id).result.rpartition(":")
    assert address == "127.0.0.1"
    with socket.create_connection((address, int(port))) as vnc, vnc.makefile("rwb", 0) as wire:
        wire.write(wire.read(12))
        assert wire.read(1) + wire.read(1) == b"\1\2", "the one way in is by password"

    cluster.vmq("reset", "box", "--wait", token=token)
    wait_for(lambda: cluster.counts("box").count(0) == 2, "the guest to count from 0 again")

    wait_for(lambda: cluster.client.reports.stats("box"), "a sample")
    (stats,) = cluster.json("stats", token=token)
    assert (stats["vm"], stats["memory_mib"] > 0) == ("box", True)
    (usage,) = [row for row in cluster.json("usage") if row["user"] == "ada"]
    assert usage["memory_gib_hours"] == pytest.approx(usage["cpu_hours"] / 8)

    cluster.submit("dark")
    cluster.wait_for_state("dark", "running")
    assert "submit it with --vnc" in cluster.refused("vnc", "dark")
