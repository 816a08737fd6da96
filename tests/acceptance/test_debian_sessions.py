"""Sessions, input and SIGTERM on Debian, with its sshd, PAM and systemd, and no network."""

import hashlib
import random
import subprocess
from contextlib import closing

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.terminal import IN_A_TERMINAL, TerminalWindow, use_the_terminal
from tests.lab.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

RUN = ("run", "--image=debian", "--network=none", "--boot-timeout=20m")
DATA = random.Random(1).randbytes(3_000_000)
BOOT_S = 1200


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=2, host_memory="512M") as cluster:
        cluster.vmq("image", "add", "debian", debian_image(), "--memory=512M")
        yield cluster


def await_boot(cluster, vm):
    wait_for(lambda: cluster.client.jobs.list(name=vm), "the job")
    with cluster.client.vms.session(vm, timeout_s=BOOT_S) as session:
        assert session.capture(["id", "-un"]).stdout == b"root\n"


def test_input_exec_cp_and_sigterm(cluster, tmp_path):
    script = "md5sum; trap 'echo saved > state; exit 9' TERM; echo ready; sleep 3600 & wait"
    options = ("--name=dev", "--stdin", "--fetch=state", "--into", tmp_path)
    with cluster.start(*RUN, *options, "--", "sh", "-c", script, stdin=subprocess.PIPE) as process:
        await_boot(cluster, "dev")
        process.stdin.buffer.write(DATA)
        for verb in ("suspend", "resume"):
            cluster.vmq(verb, "dev", "--wait")
        process.stdin.buffer.write(DATA)
        process.stdin.close()
        assert process.stdout.readline().split()[0] == hashlib.md5(2 * DATA).hexdigest()
        assert process.stdout.readline() == "ready\n"

        (tmp_path / "data").write_bytes(DATA)
        cluster.vmq("cp", tmp_path / "data", "dev:")
        cluster.vmq("migrate", "dev", "--wait")
        cluster.vmq("cp", "dev:/work/data", tmp_path / "back")
        assert (tmp_path / "back").read_bytes() == DATA
        killed = cluster.run("exec", "dev", "--", "sh", "-c", "echo é; kill -KILL $$")
        assert (killed.returncode, killed.stdout, killed.stderr) == (137, "é\n", "")
        shell = ("exec", "--pty", "dev", "--", "bash", "-c", IN_A_TERMINAL)
        with closing(TerminalWindow()) as window, cluster.start(*shell, **window.streams) as user:
            use_the_terminal(window, user)

        cluster.vmq("shutdown", "dev")
        assert process.wait() == 1
    assert (tmp_path / "state").read_text() == "saved\n"
    vm = cluster.client.vms.get("dev").vm
    assert (vm.exit_status, vm.disk_warning) == (9, None)


def test_a_command_in_a_terminal(cluster):
    shell = (*RUN, "--name=shell", "--pty", "--", "bash", "-c", IN_A_TERMINAL)
    with closing(TerminalWindow()) as window, cluster.start(*shell, **window.streams) as user:
        await_boot(cluster, "shell")
        use_the_terminal(window, user)


def test_exec_works_in_a_later_boot(cluster):
    cluster.submit("web", image="debian", networks=())
    await_boot(cluster, "web")
    cluster.vmq("exec", "web", "--", "sh", "-c", "touch /run/first-boot; sync")
    cluster.vmq("reset", "web", "--wait")
    await_boot(cluster, "web")
    assert cluster.run("exec", "web", "--", "test", "-e", "/run/first-boot").returncode == 1
