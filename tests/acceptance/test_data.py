"""Datasets, inputs and caches on the small Linux guest."""

import hashlib
import random

import pytest

from tests.lab.cluster import linux_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.waiting import wait_for
from vmq.model.vms import GuestPort

RUN = ("run", "--image", "linux", "--network", "none")
DEEP = "/".join(["a long naïve name " * 9] * 10)

FIRST = """
echo ready; until [ -e /go ]; do sleep 0.1; done
cd /data/corpus; echo 3 > /proc/sys/vm/drop_caches
md5sum < link; ./tool; cat "$DEEP/file"; printf "%s\\n" *
touch new 2> /dev/null || echo read-only
ls -A "/my cache"; echo kept > "/my cache/file"; ln -s file "/my cache/link"
cd /work; mkdir out; echo built > out/program; ln out/program out/same; ln -s /etc out/etc
"""


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with linux_cluster(tmp_path_factory.mktemp("lab"), hosts=2, host_memory="128M") as cluster:
        yield cluster


@pytest.mark.slow
def test_data_follows_a_guest_from_host_to_host_and_reaches_the_next_job(cluster, tmp_path):
    # It is larger than the guest's memory and its disk, so it cannot have been copied there.
    content = random.Random(1).randbytes(1024**2)
    (tmp_path / DEEP).mkdir(parents=True)
    (tmp_path / DEEP / "file").write_text("deep\n")
    (tmp_path / "content").write_bytes(content)
    with (tmp_path / "large").open("wb") as large:
        large.truncate(150 * 1024**2)
    (tmp_path / "link").symlink_to("content")
    (tmp_path / "tool").write_text("#!/bin/sh\nstat -c %s large\n")
    (tmp_path / "tool").chmod(0o700)
    (tmp_path / ".vmqignore").write_text(".*\n")
    assert "5 files" in cluster.vmq("dataset", "add", "corpus", tmp_path)
    cache = ("--cache", "deps:/my cache")

    first = ("--name", "first", "--dataset", "corpus", "--fetch", "out", "--env", f"DEEP={DEEP}")
    cluster.vmq(*RUN, *first, *cache, "--detach", "--", "sh", "-c", FIRST)
    second = "cat '/my cache/link' out/same; ls out"
    with cluster.start(
        *RUN, "--input", "first:/work", *cache, "--", "sh", "-c", second
    ) as follower:
        cluster.vmq("dataset", "remove", "corpus")
        wait_for(lambda: "ready" in cluster.vmq("logs", "first"), "the first command")
        for verb in ("migrate", "suspend", "migrate", "resume"):
            cluster.vmq(verb, "first", "--wait")
        with cluster.client.vms.tunnel("first", GuestPort.CONSOLE) as console:
            console.send(b"touch /go\r")
            printed, complaints = follower.communicate()

    assert cluster.vmq("logs", "first").splitlines() == [
        *("ready", f"{hashlib.md5(content).hexdigest()}  -", str(150 * 1024**2), "deep"),
        *(DEEP.partition("/")[0], "content", "large", "link", "tool", "read-only"),
    ]
    assert (follower.returncode, printed.split()) == (
        0,
        ["kept", "built", "program", "same"],
    ), complaints
    assert [each["key"] for each in cluster.json("cache", "list")] == ["deps"]


@pytest.mark.slow
@pytest.mark.timeout(2400)
def test_debian_needs_nothing_installed_for_any_of_it(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "file").write_text("dataset\n")
    cache = ("--cache", "deps:/root/.cache/deps")
    first = "echo input > out; echo cache > /root/.cache/deps/file"
    second = "cat /data/corpus/file /input/first/out /root/.cache/deps/file"
    with linux_cluster(tmp_path / "home", hosts=1, host_memory="512M") as cluster:
        cluster.vmq("image", "add", "debian", debian_image(), "--memory", "512M")
        cluster.vmq("dataset", "add", "corpus", tmp_path / "corpus")
        fetch = ("--fetch", "out", "--into", tmp_path)
        cluster.vmq(*RUN, "--name", "first", *fetch, *cache, "--", "sh", "-c", first)
        with cluster.start(
            *("run", "--image", "debian", "--network", "none", "--boot-timeout", "20m", *cache),
            *("--dataset", "corpus", "--input", "first", "--", "sh", "-c", second),
        ) as process:
            printed, complaints = process.communicate()
        assert (process.returncode, printed) == (0, "dataset\ninput\ncache\n"), complaints
        assert "tar" not in complaints
        wait_for(lambda: cluster.json("cache", "list")[0]["job"] == 2, "Debian's cache")
