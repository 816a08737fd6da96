"""The real cloud-init reads our seeds."""

import base64
import gzip

import pytest

from tests.lab.bare_guest import bare_guest
from tests.lab.debian_guest import debian_image
from tests.lab.ports import free_port
from tests.lab.programs import run
from tests.lab.seeds import a_vm, seed_file

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

MAC = "52:54:00:00:00:0a"
BOOT_TIMEOUT_S = 600


def boot(folder, seed, *options):
    cdrom = ("-drive", f"file={seed},media=cdrom")
    disk = f"file={debian_image()},snapshot=on"
    return bare_guest(folder, disk, "-device", "VGA", *cdrom, *options, memory_mib=512)


def test_cloud_init_takes_the_name_the_key_and_the_user_data(tmp_path):
    key, port = tmp_path / "key", free_port()
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-C", 'ada: "é" \U0001f511', "-f", key)
    user_data = "#cloud-config\nwrite_files: [{path: /etc/greeting, content: hello}]\n"
    keys = (key.with_suffix(".pub").read_text().strip(),)
    seed = seed_file(tmp_path, a_vm([MAC], name="My_Web", ssh_keys=keys, user_data=user_data))
    network = f"user,restrict=on,model=virtio,mac={MAC},hostfwd=tcp:127.0.0.1:{port}-:22"

    with boot(tmp_path, seed, "-nic", network) as guest:
        guest.wait_for_output("finished at", BOOT_TIMEOUT_S)
        answer = run(
            *("ssh", "-F", "none", "-i", key, "-p", port, "-o", "BatchMode=yes"),
            *("-o", "StrictHostKeyChecking=no", "-o", f"UserKnownHostsFile={tmp_path}/known"),
            *("debian@127.0.0.1", "hostname; cat /etc/greeting; echo; cloud-init status --wait"),
        )
        assert answer.split()[:2] == ["my-web", "hello"]
        assert answer.endswith("status: done\n")
        assert guest.press_power_button() == 0


def test_cloud_init_runs_both_scripts_one_of_them_gzipped_in_a_guest_with_no_network(tmp_path):
    script = "#!/bin/sh\necho {} script on $(hostname) > /dev/console\n"
    packed = gzip.compress(script.format("user").encode())
    vm = a_vm(user_data=base64.b64encode(packed).decode(), user_data_base64=True)
    seed = seed_file(tmp_path, vm, vendor_data=script.format("vendor"))

    with boot(tmp_path, seed) as guest:
        guest.wait_for_output("finished at", BOOT_TIMEOUT_S)

    assert "GRUB is loading Linux" in guest.console()
    assert "vendor script on web" in guest.console()
    assert "user script on web" in guest.console()
