"""`vmq run` and `vmq ssh` on Debian with the real cloud-init, in a namespace with no route out."""

import subprocess

import pytest

from tests.lab.debian_guest import debian_image
from tests.lab.network import network_lab
from tests.lab.programs import run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

USER_DATA = "#cloud-config\nruncmd: [[sh, -c, 'sleep 2; echo prepared > /etc/note']]\n"
SCRIPT = """
cat /etc/note input; printf '[%s]' "$@"; echo complaint > /dev/stderr
until [ -e /tmp/visited ]; do sleep 0.5; done
cp /tmp/visited result; exit 7
"""


@pytest.fixture
def node(tmp_path):
    with network_lab(tmp_path, hypervisors=0) as lab:
        lab.control.run("vmq", "up", "--detach", "--accel=tcg", "--hosts=2")
        lab.control.run("vmq", "image", "add", "debian", debian_image(), "--memory=512M")
        yield lab.control


def test_a_command_runs_after_the_user_data_and_its_owner_can_log_in(node, tmp_path):
    def vmq(*arguments):
        command = node.command("vmq", *arguments)
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    (source := tmp_path / "source").mkdir()
    (source / "input").write_text("sent\n")
    (tmp_path / "user-data").write_text(USER_DATA)
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    submitted = vmq(
        *("run", "--image=debian", "--name=build", "--detach", "--boot-timeout=20m"),
        *("--user-data", tmp_path / "user-data", "--ssh-key", tmp_path / "key.pub"),
        *("--send", source, "--fetch=result", "--", "sh", "-c", SCRIPT, "sh", "a b", "é\r\n$x"),
    )
    assert submitted.returncode == 0, submitted.stderr
    output = node.spawn("vmq", "logs", "build", "--follow", stdout=subprocess.PIPE)
    assert b"sent\n" in output.stdout
    for verb in ("suspend", "resume", "migrate"):
        assert vmq(verb, "build", "--wait").returncode == 0

    login = (
        "ssh",
        "-i",
        tmp_path / "key",
        "debian@build",
        f"-oUserKnownHostsFile={tmp_path}/known",
    )
    visit = vmq(*login, "hostname; (sleep 2; echo $USER > /tmp/visited) > /dev/null 2>&1 & exit 5")
    assert (visit.returncode, visit.stdout) == (5, "build\n"), visit.stderr

    result = vmq("wait", "build", "--into", tmp_path)
    assert (result.returncode, result.stderr) == (7, "complaint\n")
    assert result.stdout == "prepared\nsent\n[a b][é\n$x]"  # read as text, which drops the CR
    assert run("cat", tmp_path / "result") == "debian\n"
