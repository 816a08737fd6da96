"""`vmq run` and `vmq ssh` on Debian with the real cloud-init, in a namespace with no route out."""

import subprocess

import pytest

from tests.lab.debian_guest import debian_image
from tests.lab.network import network_lab
from tests.lab.programs import run
from tests.lab.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

USER_DATA = "#cloud-config\nruncmd: [[sh, -c, 'sleep 2; echo prepared > /etc/note']]\n"
SCRIPT = """
cat /etc/note input; printf '[%s]' "$@"; echo complaint > /dev/stderr
until [ -e /tmp/visited ]; do sleep 0.5; done
cp /tmp/visited result; exit 7
"""


@pytest.fixture
def vmq(tmp_path):
    with network_lab(tmp_path, hypervisors=0) as lab:

        def start(*arguments):
            command = lab.control.command("vmq", *arguments)
            return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)

        for command in (
            ("up", "--detach", "--accel=tcg", "--hosts=2"),
            ("image", "add", "debian", debian_image(), "--memory=512M"),
        ):
            assert (result := start(*command)).returncode == 0, result.stderr
        yield start


def test_a_command_runs_after_the_user_data_and_its_owner_can_log_in(vmq, tmp_path):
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
    wait_for(lambda: "sent" in vmq("logs", "build").stdout, "the command to print", 1200)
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
