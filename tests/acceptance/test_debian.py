"""`vmq run`, `vmq ssh`, UEFI and the clock on Debian with real cloud-init, with no route out."""

import subprocess
import time

import pytest

from tests.lab.debian_guest import debian_image
from tests.lab.network import network_lab
from tests.lab.programs import run
from tests.lab.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

USER_DATA = "#cloud-config\nruncmd: [[sh, -c, 'sleep 2; echo prepared > /etc/note']]\n"
SLOW_PACKAGES = """#cloud-config
packages: [hello]
apt:
  conf: 'APT::Update::Pre-Invoke {"echo apt has begun > /dev/console; sleep 3600";};'
"""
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


def test_it_boots_with_secure_boot_and_a_tpm_and_grows_to_its_disk(node, tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "input").write_text("sent\n")
    facts = (
        "cat input /sys/class/tpm/tpm0/tpm_version_major;"
        "od -An -j4 -tu1 /sys/firmware/efi/efivars/SecureBoot-*;"
        "df --output=size -BG / | tail -1"
    )
    machine = ("--secure-boot", "--tpm", "--disk=3G")
    command = ("--boot-timeout=20m", "--send", source, "--", "sh", "-c", facts)
    output = node.run("vmq", "run", "--image=debian", *machine, *command)
    assert output.split() == ["sent", "2", "1", "3G"]


def test_packages_count_towards_the_boot_timeout_and_the_error_says_so(node, tmp_path):
    """apt waits for its hook, which stands for a slow mirror."""
    (tmp_path / "user-data").write_text(SLOW_PACKAGES)
    options = ("--name=late", "--user-data", tmp_path / "user-data", "--boot-timeout=5m")
    command = node.command("vmq", "run", "--image=debian", *options, "--", "true")
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert "apt has begun" in node.run("vmq", "logs", "late", "--console", errors="replace")
    assert result.returncode == 1
    assert "that its user data installs count towards that" in result.stderr


def test_the_clock_is_right_after_any_stop_and_also_in_a_later_boot(node, tmp_path):
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    known = f"-oUserKnownHostsFile={tmp_path}/known"
    ssh = ("vmq", "ssh", "-i", tmp_path / "key", "debian@web", known)

    def await_boot(number):
        def has_booted():
            return node.run("vmq", "logs", "web", errors="replace").count("finished at") == number

        wait_for(has_booted, "cloud-init to finish", timeout_s=1200)

    def clock_error_s():
        """The second reading is not delayed by the login."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        command = node.command(*ssh, "while read -r _; do echo $EPOCHREALTIME; done")
        with subprocess.Popen(command, **pipes) as guest:
            for _ in range(2):
                asked_at = time.time()
                guest.stdin.write(b"\n")
                reading = float(guest.stdout.readline())
                answered_at = time.time()
        return reading - min(max(reading, asked_at), answered_at)

    def stop_for_a_while(stop, go_on):
        node.run("vmq", stop, "web", "--wait")
        until = time.monotonic() + 30
        wait_for(lambda: time.monotonic() > until, "the guest's clock to fall behind")
        node.run("vmq", go_on, "web", "--wait")
        assert abs(clock_error_s()) < 2

    node.run("vmq", "key", "add", tmp_path / "key.pub")
    node.run("vmq", "submit", "--image=debian", "--name=web")
    await_boot(1)
    assert node.run(*ssh, "cloud-init status --wait").endswith("status: done\n")
    stop_for_a_while("suspend", "resume")
    node.run("vmq", "migrate", "web", "--wait")
    assert abs(clock_error_s()) < 2

    node.run("vmq", "reboot", "web", "--wait")
    await_boot(2)
    stop_for_a_while("pause", "unpause")

    node.run(*ssh, "sudo date -s '1 hour ago'; sleep 5")
    assert clock_error_s() == pytest.approx(-3600, abs=5), "a time that the user sets stands"
