import subprocess

import pytest

from tests.lab.bare_guest import bare_guest
from tests.lab.linux_guest import linux_image
from tests.lab.seeds import a_vm, seed_file

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 ada@example.org"
USER_DATA = """#!/bin/sh
echo boot >> /data/boots
echo "boots: $(wc -l < /data/boots)"
echo "$(whoami) on $(hostname)" > /dev/virtio-ports/org.example.out
exit 3
"""


@pytest.mark.slow
def test_the_guest_applies_its_seed_and_keeps_its_data_across_boots(tmp_path):
    disk, port = tmp_path / "disk.qcow2", tmp_path / "port"
    overlay = ["qemu-img", "create", "-q", "-f", "qcow2", "-F", "qcow2", "-b", linux_image(), disk]
    subprocess.run(overlay, check=True)
    vm = a_vm(name="My_Web", ssh_keys=(KEY,), user_data=USER_DATA)
    seed = seed_file(tmp_path, vm, vendor_data="#!/bin/sh\necho from the vendor")
    devices = [
        *("-drive", f"id=seed,file={seed},media=cdrom,if=none"),
        *("-device", "virtio-serial", "-chardev", f"file,id=out,path={port}"),
        *("-device", "virtserialport,chardev=out,name=org.example.out"),
    ]
    on_ide = ["-device", "ide-cd,drive=seed"]
    on_scsi = ["-device", "virtio-scsi", "-device", "scsi-cd,drive=seed"]

    for boot, cdrom in enumerate([on_ide, on_scsi], start=1):
        with bare_guest(tmp_path, f"file={disk}", *devices, *cdrom) as guest:
            guest.wait_for_output("user-data exited with 3")
            guest.wait_for_output("count 2")
            assert guest.press_power_button() == 0

        expected = {"count 0", f"ssh-key {KEY}", "from the vendor", f"boots: {boot}"}
        assert expected <= set(guest.console().splitlines())
        assert port.read_text() == "root on my-web\n"
