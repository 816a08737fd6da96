"""Real guests on a host whose small disk fills, or that cannot start any; and their clocks."""

import os
import re
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.lab.cluster import linux_cluster
from tests.lab.programs import AS_ROOT, run
from tests.lab.waiting import wait_for
from vmq.model.units import MIB
from vmq.model.vms import GuestPort

pytestmark = pytest.mark.slow

WRITE = "yes | head -c 8m | dd of=/dev/vdb bs=1M iflag=fullblock conv=fsync; echo written $?"
READ_BACK = "echo 3 > /proc/sys/vm/drop_caches; head -c 8m /dev/vdb | tr -d 'y\\n' | wc -c"


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    """All that host1's worker keeps, its ledger too, is on a file system of 200 MiB."""
    home = tmp_path_factory.mktemp("home")
    (small := home / "hosts/host1/state").mkdir(parents=True)
    run(*AS_ROOT, "mount", "-t", "tmpfs", "-o", f"size=200M,uid={os.geteuid()}", "small", small)
    notify = {"command": ["sh", "-c", f'echo "$VMQ_HOOK_EVENT: $VMQ_HOOK_MESSAGE" >> {home}/told']}
    try:
        with linux_cluster(
            home, control={"hooks": {"notify": [notify]}}, hosts=2, host_memory="512M"
        ) as cluster:
            yield cluster
    finally:
        run(*AS_ROOT, "umount", "--lazy", small)


@contextmanager
def full_disk(cluster):
    ballast = cluster.state_dir("host1") / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(MIB))
    try:
        yield
    finally:
        ballast.unlink()


def boot_linux(cluster, name):
    job = cluster.submit(name, image="linux", host="host1", networks=(), data_disks_mib=(16,))
    wait_for(lambda: "vendor-data exited with 0" in cluster.output(name), "the guest to boot")
    return job


def type_in(cluster, vm, command):
    with cluster.client.vms.tunnel(vm, GuestPort.CONSOLE) as console:
        console.send(f"echo taken$((1 + 1)); {command}\r".encode())
        seen = b""
        assert any(b"taken2" in (seen := seen + data) for data in console)


def ask(cluster, vm, command):
    before = len(cluster.output(vm))
    type_in(cluster, vm, f'echo "answer=$({command})="')
    return wait_for(lambda: re.search(r"answer=(\d+)=", cluster.output(vm)[before:]))[1]


def assert_clock_is_right(cluster, vm):
    def is_right():
        asked_at, reading = time.time(), int(ask(cluster, vm, "date +%s"))
        return asked_at - 2 < reading + 1 and reading < time.time() + 2

    wait_for(is_right, "the guest's clock to be right", timeout_s=30)


def let_the_clock_fall_behind(since):
    wait_for(lambda: time.monotonic() > since + 6, "six seconds to have passed")


def test_a_guest_waits_for_room_on_a_full_disk_and_loses_nothing(cluster):
    boot_linux(cluster, "writer")
    assert 100 < cluster.json("host", "show", "host1")["free_disk_mib"] < 200

    with full_disk(cluster):
        type_in(cluster, "writer", WRITE)
        frozen, paused_at = cluster.wait_for_state("writer", "paused"), time.monotonic()
        cause = "the disk of host1 is full"
        for command in ("show", "why", "events"):
            assert cause in cluster.vmq(command, "writer")
        refusal = cluster.run("unpause", "writer", "--wait")
        assert (refusal.returncode, cause in refusal.stderr) == (1, True)

        wait_for(lambda: cluster.client.hosts.get("host1").problem, "the host to say so")
        assert re.search("host1 +unavailable .*disk is full", cluster.vmq("host", "list"))
        doctor = cluster.run("doctor")
        assert (doctor.returncode, cause in doctor.stdout) == (1, True)
        cluster.submit("pinned", host="host1")
        cluster.submit("free")
        assert cluster.wait_for_state("free", "running").vms[0].host == "host2"
        assert cluster.client.jobs.get("pinned").state == "queued"
        let_the_clock_fall_behind(paused_at)
        assert cluster.client.jobs.get("writer").time_used_s == frozen.time_used_s

    cluster.wait_for_state("writer", "running")
    cluster.wait_for_state("pinned", "running")
    wait_for(lambda: "written 0" in cluster.output("writer"), "the write to succeed")
    assert_clock_is_right(cluster, "writer")
    assert ask(cluster, "writer", READ_BACK) == "0"
    told = cluster.home / "told"
    wait_for(lambda: "unpaused: job writer is running" in told.read_text(), "the notifications")
    assert re.search(f"^paused: job writer is paused: .*{cause}", told.read_text(), re.MULTILINE)


def test_a_guests_clock_is_right_after_a_suspension(cluster):
    boot_linux(cluster, "web")
    cluster.vmq("suspend", "web", "--wait")
    let_the_clock_fall_behind(time.monotonic())
    cluster.vmq("resume", "web", "--wait")
    assert_clock_is_right(cluster, "web")


def test_a_guest_is_migrated_away_from_a_full_disk_and_goes_on(cluster):
    boot_linux(cluster, "web")
    with full_disk(cluster):
        type_in(cluster, "web", WRITE)
        cluster.wait_for_state("web", "paused")
        let_the_clock_fall_behind(time.monotonic())
        assert cluster.json("migrate", "web", "--wait")["progress"] == 1
    assert cluster.client.jobs.get("web").state == "running"
    wait_for(lambda: "written 0" in cluster.output("web"), "the write to succeed")
    assert_clock_is_right(cluster, "web")
    assert ask(cluster, "web", READ_BACK) == "0"


def test_a_guest_sits_out_an_io_error_and_never_sees_it(cluster):
    boot_linux(cluster, "web")
    (qemu,) = map(psutil.Process, cluster.guest_pids())

    def limit_file_size(size):
        owner = ("setpriv", f"--reuid={qemu.uids().real}", f"--regid={qemu.gids().real}")
        run(*AS_ROOT, *owner, "--clear-groups", "prlimit", f"--pid={qemu.pid}", f"--fsize={size}:")

    limit_file_size(2 * MIB)
    type_in(cluster, "web", WRITE)
    assert "an I/O error on the disk of host1" in cluster.wait_for_state("web", "paused").reason
    assert "I/O errors" in cluster.run("unpause", "web", "--wait").stderr
    limit_file_size("unlimited")
    cluster.wait_for_state("web", "running")
    wait_for(lambda: "written 0" in cluster.output("web"), "the write to succeed")
    assert ask(cluster, "web", READ_BACK) == "0"
    assert sum("is paused" in line for line in cluster.vmq("events", "web").splitlines()) == 1


def test_a_host_that_can_start_no_guest_fails_no_job(cluster):
    logs = cluster.state_dir("host1") / "output"
    logs.chmod(0o500)
    try:
        jobs = [cluster.submit(host="host1", memory_mib=4).id for _ in range(3)]
        problem = wait_for(lambda: cluster.client.hosts.get("host1").problem, "the problem")
        assert re.match("a test guest does not start: .*Permission denied", problem)
        for job in jobs:
            cluster.wait_for_state(job, "queued")
    finally:
        logs.chmod(0o711)
    for job in jobs:
        cluster.wait_for_state(job, "running")
    assert len(cluster.domains("host1")) == len(jobs)
    assert cluster.client.hosts.get("host1").strays == ()
