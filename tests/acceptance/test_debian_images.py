"""A saved image of Debian, with its cloud-init, systemd and sshd."""

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.debian_guest import debian_image
from tests.lab.programs import run
from tests.lab.ssh_keys import ADA_KEY
from tests.lab.waiting import wait_for
from vmq.model.commands import Command

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

SECRET = "a-variable-of-the-maker"
IDENTITY = "cat /etc/machine-id /etc/hostname /etc/ssh/ssh_host_ed25519_key.pub"
KEYS = "cat /home/*/.ssh/authorized_keys /root/.ssh/authorized_keys"


def run_to_its_end(cluster, name, script, **fields):
    command = Command(argv=("sh", "-c", script), env=fields.pop("env", {}), boot_timeout_s=1200)
    cluster.submit(name, command=command, networks=(), **fields)
    cluster.wait_for_state(name, "stopped", "done", timeout_s=1200)
    wait_for(lambda: cluster.client.jobs.get(name).result, "the last of its output")
    return b"".join(cluster.client.vms.logs(name, stream="stdout")).decode().splitlines()


def test_a_clone_has_its_own_identity_and_none_of_the_makers_secrets(tmp_path):
    with local_cluster(tmp_path / "home", hosts=1, host_memory="512M") as cluster:
        cluster.vmq("image", "add", "debian", debian_image(), "--memory=512M")
        fields = {"image": "debian", "keep": True, "ssh_keys": (ADA_KEY,), "env": {"TOKEN": SECRET}}
        script = f"echo installed > /opt/tool; {IDENTITY}; {KEYS}"
        maker = run_to_its_end(cluster, "maker", script, **fields)
        assert ADA_KEY.split()[1] in "".join(maker)

        (disk,) = cluster.state_dir("host1").glob("vms/*/disk0.qcow2")
        before = disk.read_bytes()
        saved = cluster.run("image", "save", "maker", "made", "--wait")
        assert (saved.returncode, "warning" in saved.stderr) == (0, False), saved.stderr
        assert disk.read_bytes() == before

        (made,) = [image for image in cluster.client.images.list() if image.name == "made"]
        stored = cluster.home / "control" / "images" / made.sha256
        run("qemu-img", "convert", stored, raw := tmp_path / "raw")
        script = f"{IDENTITY}; cat /opt/tool; {KEYS}"
        clone = run_to_its_end(cluster, "clone", script, image="made")

    assert (clone[1], clone[3:]) == ("clone", ["installed"])
    assert len(clone[0]) == 32
    assert clone[0] != maker[0]
    assert clone[2].split()[1] != maker[2].split()[1]
    content = raw.read_bytes()
    traces = (SECRET, "vmq_attach", maker[2].split()[1], ADA_KEY.split()[1])
    assert [trace for trace in traces if trace.encode() in content] == []
