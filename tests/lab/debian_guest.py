"""A guest like a stock Debian cloud image: systemd, openssh-server and the real cloud-init.

It boots through GRUB, by BIOS or by UEFI with Secure Boot, from a GPT whose last partition is the
root, of 1 GiB until cloud-init grows it. cloud-init looks at the NoCloud source alone, and gives
ssh keys to the user `debian`. The console is the serial port. The guest needs 512 MiB, and a minute
or two to boot under emulation.

Building it takes a Debian machine, root or sudo, and some minutes; the release and the mirror are
the machine's own.
"""

import platform
import struct
import subprocess
from pathlib import Path

from tests.lab.image_cache import cached
from tests.lab.programs import AS_ROOT, run

_FILES = Path(__file__).with_name("debian_guest_files")
_PACKAGES = (
    "cloud-guest-utils cloud-init dbus e2fsprogs grub-efi-amd64-signed grub-pc-bin grub2-common "
    "linux-image-cloud-amd64 netplan.io openssh-server shim-signed sudo systemd-sysv udev zstd"
)
_SCRIPT = (*AS_ROOT, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh")
_SECTORS_PER_MIB = 2048
_START_MIB = {"core.img": 1, "esp.fat": 4, "root.ext4": 20}
_PARTITIONS = """label: gpt
disk14: start=1MiB, size=3MiB, type=21686148-6449-6E6F-744E-656564454649
disk15: start=4MiB, size=16MiB, type=uefi
disk1: start=20MiB, size=1GiB, type=linux
"""


def debian_image() -> Path:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    bootstrap, prepare, menu = (
        _FILES / name for name in ("bootstrap.sh", "prepare.sh", "grub.cfg")
    )

    def install_packages(target, scratch):
        with target.open("wb") as archive:
            command = [*_SCRIPT, bootstrap, scratch, suite, _mirror(suite), _PACKAGES]
            subprocess.run(command, stdout=archive, check=True)

    def make_disk(target, scratch):
        run(*_SCRIPT, prepare, scratch, cached("debian.tar", packages, install_packages), menu)
        run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", _assemble(scratch), target)

    packages = [suite, _PACKAGES, bootstrap]
    return cached("debian.qcow2", [*packages, prepare, menu, Path(__file__)], make_disk)


def _assemble(scratch):
    disk = scratch / "disk"
    run("truncate", "--size", f"{_START_MIB['root.ext4'] + 1025}M", disk)
    run("sfdisk", disk, input=_PARTITIONS)
    for name, start_mib in _START_MIB.items():
        place = ("bs=1M", f"seek={start_mib}", "conv=sparse,notrunc")
        run("dd", f"if={scratch / name}", f"of={disk}", *place)
    core = _START_MIB["core.img"] * _SECTORS_PER_MIB
    with disk.open("r+b") as file:
        file.write((scratch / "boot.img").read_bytes()[:440])
        # Tell the MBR where GRUB's core begins, and the core's first sector where it goes on.
        for offset, sector in ((0x5C, core), (core * 512 + 0x1F4, core + 1)):
            file.seek(offset)
            file.write(struct.pack("<Q", sector))
    return disk


def _mirror(suite):
    query = ("--format", "$(REPO_URI)", "Origin: Debian", f"Codename: {suite}")
    mirrors = run("apt-get", "indextargets", *query).split()
    assert mirrors, f"apt knows no Debian mirror for {suite}; run apt-get update on Debian"
    return mirrors[0]
