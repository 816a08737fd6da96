"""`vmq run` and `vmq console`, on the small Linux guest, with the guide's nginx before the API."""

import hashlib
import json
import os
import pty
import random
import re
import signal

import pytest

from tests.lab.nginx import cluster_behind_nginx
from tests.lab.waiting import wait_for

RUN = ("run", "--image", "linux", "--network", "none")
AWKWARD = ["two words", "", "'\"", "$(reboot) `id` $HOME", "a\r\nb\n", "naïve \\n *", "--json"]


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with cluster_behind_nginx(
        tmp_path_factory.mktemp("lab"), hosts=2, host_memory="128M"
    ) as cluster:
        cluster.add_linux_image()
        yield cluster


def test_a_command_gets_its_arguments_folder_and_variables_and_gives_back_all(cluster, tmp_path):
    source, data = tmp_path / "source", random.Random(1).randbytes(3_000_000)
    (source / "deep").mkdir(parents=True)
    (source / "deep" / "data").write_bytes(data)
    (source / "job").write_text(
        "#!/bin/sh\n"
        'mkdir out; printf "%s\\0" "$@" > out/arguments; cp deep/data out/; ln -s /etc out/link\n'
        'md5sum < deep/data; echo "$GREETING $MINE" > /dev/stderr; exit 3\n'
    )
    (source / "job").chmod(0o755)
    (tmp_path / "user-data").write_text("#!/bin/sh\nsleep 1; echo prepared > /work/note\n")
    cluster.environment["MINE"] = "it's mine"

    result = cluster.run(
        *(*RUN, "--send", source, "--fetch", "out", "--fetch", "note", "--into", tmp_path / "back"),
        *("--user-data", tmp_path / "user-data", "--env", "GREETING=a=b", "--env", "MINE"),
        *("--name", "build", "--", "./job", *AWKWARD),
    )

    assert (result.returncode, result.stderr) == (3, "a=b it's mine\n")
    assert result.stdout.split() == [hashlib.md5(data).hexdigest(), "-"]
    out = tmp_path / "back" / "out"
    assert (out / "arguments").read_bytes().decode().split("\0")[:-1] == AWKWARD
    assert (out / "data").read_bytes() == data
    assert (tmp_path / "back" / "note").read_text() == "prepared\n"
    assert not (out / "link").is_symlink()
    assert cluster.json("show", "build")["vms"][0]["exit_status"] == 3
    assert cluster.guest_pids() == []


@pytest.mark.slow
def test_a_detached_command_survives_a_suspension_and_a_migration(cluster):
    script = "n=0; until [ -e /stop ]; do echo $n; n=$((n + 1)); sleep 0.05; done; echo $n >&2"
    submitted = cluster.vmq(*RUN, "--detach", "--json", "--", "sh", "-c", script)
    job = json.loads(submitted)["id"]

    def prints_more():
        before = len(cluster.vmq("logs", job))
        wait_for(lambda: len(cluster.output(job, "stdout")) > before, "more output")

    prints_more()
    for verb in ("suspend", "resume", "migrate"):
        cluster.vmq(verb, job, "--wait")
    prints_more()

    keyboard, terminal = pty.openpty()
    with cluster.start("console", job, stdin=terminal) as console:
        assert "leave with Ctrl-]" in console.stderr.readline()
        os.write(keyboard, b"echo $((6 * 7))nd\r")
        assert any("42nd" in line for line in console.stdout)
        os.write(keyboard, b"touch /stop\r\x1d")
        assert console.wait() == 0
    os.close(keyboard)
    os.close(terminal)

    result = cluster.run("wait", job)
    assert result.returncode == 0
    assert result.stdout.split() == [str(n) for n in range(int(result.stderr))]


def test_a_command_that_waits_says_why_and_ctrl_c_cancels_it(cluster):
    cluster.submit("full", count=2)
    cluster.wait_for_state("full", "running")
    with cluster.start(*RUN, "--name", "late", "--", "true") as process:
        assert "memory" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert cluster.json("show", "late")["state"] == "cancelled"


def test_an_image_that_cannot_run_commands_says_so(cluster, tmp_path):
    assert "tick cannot run commands" in cluster.refused("run", "--image", "tick", "--", "true")
    (tmp_path / "blank").write_bytes(bytes(4096))
    cluster.vmq("image", "add", "blank", tmp_path / "blank", "--memory", "16M")
    blank = ("run", "--image", "blank", "--network", "none", "--boot-timeout", "1s")
    assert "needs cloud-init" in cluster.refused(*blank, "--", "true")
    assert cluster.guest_pids() == []


@pytest.mark.slow
def test_a_suspended_guest_moves_through_the_proxy_which_has_refused_nothing(cluster):
    cluster.vmq(*("submit", "--image", "linux", "--network", "none", "--name", "mover", "--wait"))
    cluster.wait_for_more_counts("mover")
    for verb in ("suspend", "migrate", "resume"):
        cluster.vmq(verb, "mover", "--wait")
    cluster.assert_count_goes_on("mover")

    requests = cluster.proxy.requests()
    for method in ("PUT", "GET"):
        assert re.search(rf"^200 {method} /v1/host/operations/\d+/files/memory$", requests, re.M)
    assert not re.search("^(413|504) ", requests, re.M)


WINDS_UP = """
(trap 'sleep 1; echo saved >> state; exit' TERM; echo ready; while :; do sleep 0.1; done) &
echo begun > state; wait
"""


@pytest.mark.slow
@pytest.mark.parametrize("time_limit", [None, "45s"])
def test_a_command_that_is_stopped_gets_sigterm_and_its_results_are_sent(
    cluster, tmp_path, time_limit
):
    options = ("--fetch=state", "--into", tmp_path, "--time", time_limit or "1h", "--name=long")
    with cluster.start(*RUN, *options, "--", "sh", "-c", WINDS_UP) as process:
        assert process.stdout.readline() == "ready\n"
        if time_limit is None:
            cluster.vmq("shutdown", "long")
        assert process.wait() != 0

    assert (tmp_path / "state").read_text() == "begun\nsaved\n"
    job = cluster.client.jobs.get("long")
    assert (job.vms[0].exit_status, job.vms[0].disk_warning) == (128 + signal.SIGTERM, None)
    assert ("time limit" if time_limit else "shut down") in job.reason
