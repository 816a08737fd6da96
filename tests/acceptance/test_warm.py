"""Warm starts on the small guest and, in the slow tests, on Debian."""

import time

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.ssh_keys import ADA_KEY, BO_KEY
from tests.lab.sshd_guest import sshd_image
from tests.lab.waiting import wait_for
from vmq.client import Command, JobSpec, Verb

pytestmark = pytest.mark.timeout(2400)

USER_DATA = """#!/bin/sh
mkdir -p /data; head -c 1000000 /dev/urandom > /data/package; md5sum /data/package > /data/installed
"""
IDENTITY = """
echo "random $(head -c 16 /dev/urandom | od -An -tx1)"
echo "machine-id $(cat /etc/machine-id)"
echo "host-name $(hostname)"
echo "host-keys $(cat /etc/ssh/ssh_host_*_key.pub | tr '\\n' ' ')"
echo "private-keys $(cat /etc/ssh/ssh_host_*_key | md5sum)"
echo "owner-keys $(cat /root/.ssh/authorized_keys /home/*/.ssh/authorized_keys | tr '\\n' ' ')"
echo "mac $(cat /sys/class/net/eth0/address)"
echo "route $(ip route | grep -c ^default)"
echo "time $(date +%s)"
echo "installed $(cat /data/installed)"
echo "$SECRET" > "/data/of-$VMQ_JOB"; sync
echo "files $(cat /data/of-*)"
"""
OWN = ("random", "machine-id", "host-name", "host-keys", "private-keys", "owner-keys", "mac")
STAY = "echo ready; until [ -e /go ]; do sleep 0.2; done\n"


@pytest.fixture(scope="module", params=["small", pytest.param("debian", marks=pytest.mark.slow)])
def running_cluster(request, tmp_path_factory):
    is_debian = request.param == "debian"
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=2, host_memory="1G") as cluster:
        image, memory = (debian_image(), "512M") if is_debian else (sshd_image(), "128M")
        cluster.vmq("image", "add", "linux", image, "--memory", memory)
        yield cluster


def submit(cluster, script, *, env=None, results=(), folder=None, **fields):
    command = Command(
        argv=("sh", "-c", script),
        env=env or {},
        results=results,
        folder=folder,
        boot_timeout_s=1200,
    )
    fields = {"user_data": USER_DATA, "host": "host1"} | fields
    return cluster.client.jobs.submit(JobSpec(image="linux", warm=True, command=command, **fields))


def printed(cluster, job):
    return b"".join(cluster.client.vms.logs(job.id, stream="stdout")).decode()


def await_output(cluster, job, text):
    def has_printed():
        now = cluster.client.jobs.get(job.id)
        assert now.result is None or text in printed(cluster, job), now.reason
        return now.state == "running" and text in printed(cluster, job)

    wait_for(has_printed, f"job {job.id} to print {text}", 1200)


def facts(text):
    return dict(line.partition(" ")[::2] for line in text.splitlines())


def test_two_clones_share_no_identity_and_see_none_of_each_others_files(cluster):
    keys = [ADA_KEY, BO_KEY]
    jobs = [
        submit(
            cluster,
            IDENTITY + STAY,
            name=name,
            ssh_keys=(key,),
            env={"SECRET": f"own secret of {name}"},
        )
        for name, key in zip(("one", "two"), keys, strict=True)
    ]
    wait_for(lambda: "is building its template, for job" in cluster.vmq("why", "two"), "the wait")
    for job in jobs:
        await_output(cluster, job, "ready")
    first, second = (facts(printed(cluster, job)) for job in jobs)

    assert [fact for fact in OWN if first[fact] == second[fact]] == []
    assert first["installed"] == second["installed"] != "", "the user data ran once"
    for job, own, key, other in zip(jobs, (first, second), keys, keys[::-1], strict=True):
        assert (own["host-name"], own["mac"]) == (job.name, job.vms[0].macs[0])
        assert (own["files"], own["route"]) == (f"own secret of {job.name}", "1")
        assert key in own["owner-keys"]
        assert other not in own["owner-keys"]
        assert own["owner-keys"].count("ssh-ed25519") == own["owner-keys"].count(key)
    [template] = cluster.json("template", "list")
    assert (template["image"], template["host"], template["job"]) == ("linux", "host1", jobs[0].id)

    memory = cluster.state_dir("host1") / "templates" / template["id"] / "memory"
    assert not [word for word in (b"own secret", keys[0].encode()) if word in memory.read_bytes()]


def test_a_clone_has_the_time_of_its_start_and_not_of_its_template(cluster):
    cluster.client.commands.follow(submit(cluster, "true").id, print)
    [template] = cluster.client.templates.list()
    wait_for(lambda: time.time() > template.built_at.timestamp() + 3, "the template to age")
    began = int(time.time())
    job = cluster.client.commands.follow(submit(cluster, "date +%s").id, print)
    assert began <= int(printed(cluster, job)) <= time.time() + 1


@pytest.mark.slow
def test_a_clone_takes_its_data_along_from_host_to_host(cluster, tmp_path):
    (tmp_path / "file").write_text("from here\n")
    cluster.client.datasets.add("corpus", tmp_path)
    script = (
        f"{STAY} sync; echo 3 > /proc/sys/vm/drop_caches\n"
        "cat /mnt/corpus/file file; md5sum -c /data/installed\n"
        "echo cached > /cache/file; echo x > out"
    )
    data = {"datasets": ("corpus:/mnt/corpus",), "caches": ("deps:/cache",)}
    folder = cluster.client.commands.send_folder(tmp_path)
    job = submit(cluster, script, name="mover", folder=folder, results=("out",), **data)
    await_output(cluster, job, "ready")

    # Under emulation, QEMU before 9.0 can lose pages that a guest writes during a live migration.
    for verb in ("pause", "migrate", "unpause", "suspend", "migrate", "resume"):
        cluster.vmq(verb, "mover", "--wait")
    cluster.vmq("exec", "mover", "--", "touch", "/go")
    assert cluster.vmq("wait", "mover", "--into", tmp_path).split("\n") == [
        *("ready", "from here", "from here", "/data/package: OK", "")
    ]
    assert (tmp_path / "out").read_text() == "x\n"

    follower = submit(cluster, "cat /cache/file /in/out", inputs=("mover:/in",), **data)
    assert cluster.vmq("wait", follower.id) == "cached\nx\n"
    assert [template.host for template in cluster.client.templates.list()] == ["host1"]


@pytest.mark.slow
def test_a_kept_clone_boots_again_as_itself(cluster):
    script = "cat /etc/machine-id /etc/ssh/*_key.pub /data/installed; hostname"
    script += "; ip route | grep -c ^default"
    fields = {"user_data": USER_DATA, "host": "host1", "keep": True}
    cluster.submit("kept", image="linux", warm=True, **fields)
    cluster.wait_for_state("kept", "running", timeout_s=1200)
    before = cluster.vmq("exec", "kept", "--", "sh", "-c", f"{script}; touch /data/mark; sync")
    cluster.vmq("shutdown", "kept", "--wait")
    cluster.vmq("migrate", "kept", "--wait")
    cluster.client.jobs.act("kept", Verb.START)
    with cluster.client.vms.session("kept", timeout_s=1200) as session:
        assert session.capture(["test", "-e", "/data/mark"]).returncode == 0
        if session.capture(["sh", "-c", "cloud-init status --wait"]).returncode != 127:
            assert session.capture(["sh", "-c", script]).stdout.decode() == before


@pytest.mark.slow
def test_a_clone_is_rebuilt_from_its_image_and_restored_with_its_template(cluster):
    def installed():
        wait = "until [ -e /run/cloud-init/result.json ]; do sleep 1; done"
        with cluster.client.vms.session("dev", timeout_s=1200) as session:
            return session.capture(["sh", "-c", f"{wait}; cat /data/mark; ls /data"]).stdout

    cluster.submit("dev", image="linux", warm=True, user_data=USER_DATA, host="host1", keep=True)
    cluster.wait_for_state("dev", "running", timeout_s=1200)
    cluster.vmq("exec", "dev", "--", "sh", "-c", "echo mine > /data/mark; sync")
    cluster.vmq("snapshot", "add", "dev", "marked", "--wait")
    cluster.vmq("rebuild", "dev", "--yes", "--wait")
    assert b"mark" not in installed()
    cluster.vmq("snapshot", "restore", "dev", "marked", "--yes", "--wait")
    assert installed().startswith(b"mine\n")


@pytest.mark.slow
def test_a_damaged_template_is_built_again(cluster):
    cluster.client.commands.follow(submit(cluster, "true").id, print)
    [old] = cluster.client.templates.list()
    with (cluster.state_dir("host1") / "templates" / old.id / "memory").open("r+b") as memory:
        memory.truncate(1_000_000)
    job = cluster.client.commands.follow(submit(cluster, "echo hi").id, print)
    assert (job.result, job.warm, printed(cluster, job)) == ("succeeded", True, "hi\n")
    assert "the template is damaged" in cluster.vmq("events", job.id)
    assert [new.id for new in cluster.client.templates.list()] != [old.id]


@pytest.mark.slow
def test_user_data_that_fails_fails_the_jobs_and_leaves_no_template(cluster):
    before = cluster.client.templates.list()
    jobs = [submit(cluster, "true", user_data="#!/bin/sh\nexit 3\n") for _ in range(2)]
    for job in jobs:
        failed = cluster.wait_for_state(job.id, "failed", timeout_s=1200)
        assert (
            "its template could not be built: cloud-init failed in its user data" in failed.reason
        )
    assert "exited with status" not in cluster.refused("wait", jobs[1].id)
    assert cluster.client.templates.list() == before
    assert cluster.guest_pids() == []
