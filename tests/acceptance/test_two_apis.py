"""Every kind of tunnel to a real guest, from a client that reaches another API than the host."""

import hashlib
import random
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium, open_page, strict_page
from tests.lab.cluster import Cluster, local_cluster
from tests.lab.control_node import control_node
from tests.lab.pages import terminal_text, type_line
from tests.lab.programs import run
from tests.lab.sshd_guest import sshd_image
from tests.lab.terminal import IN_A_TERMINAL, TerminalWindow, use_the_terminal
from tests.lab.waiting import wait_for

pytestmark = pytest.mark.slow

DATA = random.Random(1).randbytes(2_500_000)


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    path = tmp_path_factory.mktemp("ssh") / "key"
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path)
    return path


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, key):
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=1, host_memory="256M") as cluster:
        cluster.vmq("image", "add", "sshd", sshd_image(), "--memory", "128M")
        cluster.vmq("submit", "--image=sshd", "--name=dev", "--vnc", f"--ssh-key={key}.pub")
        yield cluster


@pytest.fixture(scope="module")
def node(cluster, tmp_path_factory):
    """The host does not know its address."""
    with control_node(cluster, tmp_path_factory.mktemp("node")) as node:
        yield node


@pytest.fixture(scope="module")
def token(cluster):
    return cluster.client.users.issue_token("admin").token


@pytest.fixture
def user(cluster, node, token):
    return Cluster(cluster.home, environment={"VMQ_URL": node.url, "VMQ_TOKEN": token})


def test_exec_with_input_and_with_a_terminal(user, tmp_path):
    (tmp_path / "data").write_bytes(DATA)
    with (tmp_path / "data").open("rb") as data, (tmp_path / "copy").open("wb") as copy:
        user.vmq("exec", "--stdin", "dev", "cat", stdin=data, stdout=copy)
    assert (tmp_path / "copy").read_bytes() == DATA

    command = ("exec", "--pty", "dev", "sh", "-c", IN_A_TERMINAL)
    with closing(TerminalWindow()) as window, user.start(*command, **window.streams) as shell:
        use_the_terminal(window, shell)


def test_the_console(user):
    with user.start("console", "dev", stdin=subprocess.PIPE) as console:
        console.stdin.write("echo serial$((6 * 7))\n")
        console.stdin.flush()
        assert any("serial42" in line for line in console.stdout)
        console.communicate("\x1d")
    assert console.returncode == 0


def test_ssh_and_a_forwarded_port(user, key):
    user.vmq("exec", "dev", "--", "/bin/sshd", "-f", "/dev/null", "-o", "StrictModes=no")
    ssh = ("ssh", "-i", key, "root@dev", "-F", "none", f"-oUserKnownHostsFile={key}.known")
    assert user.vmq(*ssh, "hostname") == "dev\n"
    assert user.vmq(*ssh, "-W", "127.0.0.1:22").startswith("SSH-2.0-OpenSSH")


def test_the_dashboards_terminal_and_screen(node, token):
    with chromium() as browser, strict_page(browser, node.url) as page:
        open_page(page, node.url, token, "jobs/dev?tab=terminal")
        expect(terminal_text(page)).to_contain_text("#", timeout=90_000)
        type_line(page, "echo shell$((6 * 7))")
        expect(terminal_text(page)).to_contain_text("shell42")

        page.goto(f"{node.url}/#/jobs/dev?tab=screen")
        screen = page.locator("vmq-screen canvas")
        wait_for(lambda: screen.evaluate("(canvas) => canvas.width") == 720, "the text screen")


def test_run_gets_each_byte_of_its_input_once_though_its_api_is_killed(user, node):
    script = "read -r first; echo $first; md5sum"
    command = ("run", "--image=sshd", "--network=none", "--stdin", "--", "sh", "-c", script)
    with user.start(*command, stdin=subprocess.PIPE) as process:
        pipe = process.stdin.buffer
        pipe.write(b"begun\n")
        pipe.flush()
        assert process.stdout.readline() == "begun\n"
        pipe.write(DATA)
        node.processes["api"].kill()
        node.start("api")
        pipe.write(DATA)
        pipe.close()
        assert process.stdout.read().split() == [hashlib.md5(2 * DATA).hexdigest(), "-"]
        assert process.wait() == 0
