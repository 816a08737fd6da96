"""`vmq exec`, `vmq cp`, `vmq run` with input, and the GitLab driver, on the guest with sshd."""

import hashlib
import json
import random
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium, open_page, strict_page
from tests.lab.cluster import local_cluster
from tests.lab.gitlab_runner import BUILD_FAILURE, SYSTEM_FAILURE, Runner
from tests.lab.idleness import SPAN_S, WORKER, assert_runs_on
from tests.lab.pages import button, terminal_text, type_line
from tests.lab.sshd_guest import sshd_image
from tests.lab.terminal import IN_A_TERMINAL, TerminalWindow, use_the_terminal
from tests.lab.waiting import wait_for
from vmq.model.errors import Refused, Unreachable
from vmq.model.platforms import CHANNELS

GUEST = ("--image", "sshd", "--network", "none")
AWKWARD = ["two words", "", "'\"", "$(reboot) `id` $HOME", "a\nb\n", "naïve \\n *", "--pty"]
DATA = random.Random(1).randbytes(2_500_000)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The VM `dev` is still booting when the first test begins."""
    home, control = tmp_path_factory.mktemp("home"), {"timing": {"shutdown_grace": "20s"}}
    with local_cluster(
        home, control=control, worker=WORKER, hosts=2, host_memory="256M"
    ) as cluster:
        cluster.vmq("image", "add", "sshd", sshd_image(), "--memory", "128M")
        cluster.vmq("submit", *GUEST, "--name", "dev")
        yield cluster


@pytest.fixture
def window():
    with closing(TerminalWindow()) as window:
        yield window


def test_exec_waits_for_the_boot_and_passes_arguments_input_and_status(cluster, tmp_path):
    (tmp_path / "data").write_bytes(DATA)
    script = 'md5sum; printf "[%s]" "$@"; echo "$NOTE" > /dev/stderr; exit 255'
    with (tmp_path / "data").open("rb") as data:
        result = cluster.run(
            *("exec", "--stdin", "--env", "NOTE=it's", "dev", "--", "sh", "-c", script, "sh"),
            *AWKWARD,
            stdin=data,
        )

    assert (result.returncode, result.stderr) == (255, "it's\n")
    arguments = "".join(f"[{each}]" for each in AWKWARD)
    assert result.stdout == f"{hashlib.md5(DATA).hexdigest()}  -\n{arguments}"
    with cluster.client.vms.session("dev") as session:
        killed = session.capture(["sh", "-c", "cat; kill -KILL $$"])
        assert (killed.returncode, killed.stdout, killed.stderr) == (137, b"", b"")
        assert session.capture(["nonsense"]).returncode == 127
    assert "admin opens a session in dev" in [e.message for e in cluster.client.reports.events()]


def test_exec_gives_a_terminal(cluster, window):
    with cluster.start(
        "exec", "--pty", "dev", "sh", "-c", IN_A_TERMINAL, **window.streams
    ) as shell:
        use_the_terminal(window, shell)


@pytest.mark.slow
def test_the_dashboard_gives_a_terminal(cluster):
    url, token = cluster.client.url, cluster.client.users.issue_token("admin").token
    with chromium() as browser, strict_page(browser, url) as page:
        open_page(page, url, token, "jobs/dev?tab=terminal")
        expect(terminal_text(page)).to_contain_text("#")
        type_line(page, r"printf '\033[38;2;1;2;3m%s\n' naïve$((6 * 7))")
        expect(page.get_by_text("naïve42")).to_have_css("color", "rgb(1, 2, 3)")
        page.set_viewport_size({"width": 390, "height": 800})
        type_line(page, "until stty size | grep -q ' [345].$'; do sleep 1; done; echo fits$?")
        expect(terminal_text(page)).to_contain_text("fits0")
        type_line(page, "exit")
        expect(button(page, "Connect again")).to_be_visible()


def test_cp_copies_files_and_folders_both_ways(cluster, tmp_path):
    source = tmp_path / "-a b:c"
    (source / "empty").mkdir(parents=True)
    (source / "data").write_bytes(DATA)
    (source / "data").chmod(0o755)
    (source / "link").symlink_to("/etc")

    cluster.vmq("cp", source, "dev:/tmp")
    cluster.vmq("cp", "dev:/tmp/-a b:c", tmp_path / "back")

    back = tmp_path / "back"
    assert sorted(path.name for path in back.iterdir()) == ["data", "empty", "link"]
    assert ((back / "data").read_bytes(), (back / "data").stat().st_mode & 0o777) == (DATA, 0o755)
    assert str((back / "link").readlink()) == "/etc"
    (tmp_path / "note").write_text("hello")
    with cluster.client.vms.session("dev") as session:
        session.copy_in(tmp_path / "note", "renamed")
        session.copy_out("/root/renamed", back)
        assert (back / "renamed").read_text() == "hello"
        with pytest.raises(Refused, match="dev:/nothing: there is no such file"):
            session.copy_out("/nothing", back)
        with pytest.raises(Refused, match="there is no folder /nowhere"):
            session.copy_in(tmp_path / "note", "/nowhere/")


def test_a_session_beyond_the_channels_waits_for_its_turn(cluster):
    vms = cluster.client.vms
    with ExitStack() as others:
        for _ in range(CHANNELS - 1):
            others.enter_context(vms.session("dev"))
        with (
            vms.session("dev"),
            pytest.raises(Refused, match="all 4 channels"),
            vms.session("dev", timeout_s=0),
        ):
            pass
        assert vms.exec("dev", ["cat"], stdin=b"my turn").stdout == b"my turn"


def test_a_session_ends_with_its_sshd(cluster):
    with pytest.raises(Unreachable, match="ended before the command did"):
        cluster.client.vms.exec("dev", ["sh", "-c", "killall -KILL sshd; sleep 600"])


@pytest.mark.slow
def test_a_suspension_ends_a_session_and_exec_works_again_on_any_host(cluster):
    script = "trap 'echo HUP > /tmp/how' HUP; sleep 600 & echo ready; wait"
    with cluster.start("exec", "dev", "--", "sh", "-c", script) as process:
        assert process.stdout.readline() == "ready\n"
        cluster.vmq("suspend", "dev", "--wait")
        assert process.wait() == 1
        assert "ended before the command did" in process.stderr.read()
    assert "dev is suspended" in cluster.refused("exec", "dev", "--", "true")

    cluster.client.jobs.act("dev", "resume")
    await_hangup = ["sh", "-c", "until [ -s /tmp/how ]; do sleep 0.1; done; cat /tmp/how"]
    assert cluster.client.vms.exec("dev", await_hangup).stdout == b"HUP\n"
    before = cluster.client.vms.get("dev").vm.host
    cluster.client.vms.migrate("dev")
    assert cluster.client.vms.exec("dev", ["hostname"]).stdout == b"dev\n"
    assert cluster.client.vms.get("dev").vm.host != before


@pytest.mark.slow
def test_a_guest_is_suspended_only_when_unused_and_exec_finds_it_as_it_was(cluster):
    vms = cluster.client.vms
    cluster.vmq("submit", *GUEST, "--name=desk", f"--suspend-idle={SPAN_S}s")
    with vms.session("desk") as session:
        assert_runs_on(cluster, "desk")
        script = "setsid yes > /dev/null 2>&1 < /dev/null & echo $! | tee /tmp/pid"
        pid = session.capture(["sh", "-c", script]).stdout.decode()
    assert_runs_on(cluster, "desk")

    vms.exec("desk", ["kill", "-STOP", pid.strip()])
    assert cluster.wait_for_state("desk", "suspended").wakes_on_use
    events = [event.message for event in cluster.client.reports.events(job="desk")]
    assert any("will be suspended in 2s unless it is used" in message for message in events)

    result = cluster.run("exec", "desk", "--", "sh", "-c", "cat /tmp/pid; pidof yes")
    assert (result.returncode, result.stdout) == (0, 2 * pid)
    assert result.stderr.startswith("waking desk, which takes about ")
    cluster.assert_count_goes_on("desk")
    cluster.client.jobs.act("desk", "destroy")


@pytest.mark.slow
def test_run_gets_each_byte_of_its_input_once_through_a_suspension_and_a_migration(cluster):
    script = "read -r first; echo $first; md5sum"
    run = ("run", *GUEST, "--name=reader", "--stdin", "--", "sh", "-c", script)
    with cluster.start(*run, stdin=subprocess.PIPE) as process:
        pipe = process.stdin.buffer
        pipe.write(b"begun\n")
        pipe.flush()
        assert process.stdout.readline() == "begun\n"
        for verbs in (("suspend", "resume"), ("migrate",)):
            pipe.write(DATA)
            for verb in verbs:
                cluster.vmq(verb, "reader", "--wait")
        pipe.close()
        assert process.stdout.read().split() == [hashlib.md5(2 * DATA).hexdigest(), "-"]
        assert process.wait() == 0


@pytest.mark.slow
def test_run_keeps_its_terminal_through_a_migration(cluster, window):
    def migrate():
        cluster.vmq("migrate", "shell", "--wait")
        events = cluster.client.reports.events

        def is_attached_again():
            openings = [each for each in events(job="shell") if "open tunnel" in each.message]
            return len(openings) > 1 and window.is_raw

        wait_for(is_attached_again, "another session")

    run = ("run", *GUEST, "--name=shell", "--pty", "--", "sh", "-c", IN_A_TERMINAL)
    with cluster.start(*run, **window.streams) as process:
        use_the_terminal(window, process, migrate)
    assert window.screen.count("got naïve") == 1
    assert "got naïve" in cluster.vmq("logs", "shell")


@pytest.mark.slow
def test_a_command_that_ignores_sigterm_is_killed_in_time_for_its_results(cluster, tmp_path):
    script = "trap '' TERM; echo begun | tee state; while :; do sleep 1; done"
    run = ("run", *GUEST, "--name=deaf", "--fetch=state", "--into", tmp_path)
    with cluster.start(*run, "--", "sh", "-c", script) as process:
        assert process.stdout.readline() == "begun\n"
        cluster.vmq("shutdown", "deaf")
        assert process.wait() == 1
    assert (tmp_path / "state").read_text() == "begun\n"
    assert cluster.client.jobs.get("deaf").vms[0].exit_status == 128 + signal.SIGKILL


@pytest.mark.slow
def test_an_image_without_sshd_says_so_and_its_job_is_cancelled(cluster):
    cluster.add_linux_image("plain")
    run = ("run", "--image=plain", "--network=none", "--name=plain", "--stdin", "--", "cat")
    result = cluster.run(*run)
    assert result.returncode == 1
    assert "it has no sshd" in result.stderr
    cluster.wait_for_state("plain", "cancelled")


@pytest.mark.slow
def test_gitlabs_stages_share_a_vm_and_survive_its_migration(cluster, tmp_path):
    runner = Runner(cluster, tmp_path)
    assert json.loads(runner.call("config").stdout)["cache_dir"] == "/cache"
    assert runner.call("prepare", *GUEST).returncode == 0
    [job] = cluster.client.jobs.list(name="gitlab.*")

    (kept := tmp_path / "caches").mkdir()
    folder = kept / job.name.split(".")[1] / "7"
    for name in ("protected/lab/deps/cache.zip", "unprotected/lab/deps/cache.zip"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(name)
    restored = runner.call(*runner.stage("restore_cache", "cp /cache/lab/deps/cache.zip /tmp/deps"))
    assert restored.returncode == 0, restored

    script = "cat /tmp/deps; echo; until [ -e /tmp/go ]; do sleep 0.1; done; echo oops >&2; exit 42"
    with runner.start(*runner.stage("build_script", script)) as stage:
        assert stage.stdout.readline() == "unprotected/lab/deps/cache.zip\n"
        cluster.vmq("migrate", job.id, "--wait")
        cluster.client.vms.exec(job.id, ["touch", "/tmp/go"])
        assert (stage.stdout.read(), stage.wait()) == ("oops\n", BUILD_FAILURE)
    assert runner.exit_code_file.read_text() == "42\n"

    script = (
        "mkdir -p /cache/lab/deps; cd /cache/lab; echo new > deps/cache.zip; ln -s /etc/passwd ."
    )
    assert runner.call(*runner.stage("archive_cache_on_failure", script)).returncode == 0
    assert {
        str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()
    } == {
        "protected/lab/deps/cache.zip": "protected/lab/deps/cache.zip",
        "unprotected/lab/deps/cache.zip": "new\n",
    }

    assert runner.call("cleanup").returncode == 0
    cluster.wait_for_state(job.id, "cancelled")
    assert runner.call(*runner.stage("after_script", "true")).returncode == SYSTEM_FAILURE
