"""A guest like a stock Debian cloud image: systemd, openssh-server and the real cloud-init.

cloud-init looks at the NoCloud source alone, and gives ssh keys to the user `debian`. The console
is the serial port. The guest needs 512 MiB, and a minute or two to boot under emulation.

Building it takes a Debian machine, root or sudo, and some minutes; the release and the mirror are
the machine's own.
"""

import platform
import subprocess
from pathlib import Path

from tests.lab import boot_disk
from tests.lab.image_cache import cached
from tests.lab.programs import AS_ROOT, run

_FILES = Path(__file__).with_name("debian_guest_files")
_PACKAGES = (
    "cloud-guest-utils cloud-init dbus e2fsprogs linux-image-cloud-amd64 netplan.io "
    "openssh-server sudo systemd-sysv udev zstd"
)
_KERNEL_ARGUMENTS = "root=LABEL=root rw console=ttyS0 quiet no_timer_check mitigations=off"
_SCRIPT = (*AS_ROOT, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh")


def debian_image() -> Path:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    bootstrap, prepare = _FILES / "bootstrap.sh", _FILES / "prepare.sh"

    def install_packages(target, scratch):
        with target.open("wb") as archive:
            command = [*_SCRIPT, bootstrap, scratch, suite, _mirror(suite), _PACKAGES]
            subprocess.run(command, stdout=archive, check=True)

    def make_disk(target, scratch):
        run(*_SCRIPT, prepare, scratch, cached("debian.tar", packages, install_packages))
        boot_disk.write_boot_disk(
            target, scratch / "linux", scratch / "initrd", _KERNEL_ARGUMENTS, scratch / "root.ext4"
        )

    packages = [suite, _PACKAGES, bootstrap]
    recipe = [*packages, prepare, _KERNEL_ARGUMENTS, Path(boot_disk.__file__)]
    return cached("debian.qcow2", recipe, make_disk)


def _mirror(suite):
    query = ("--format", "$(REPO_URI)", "Origin: Debian", f"Codename: {suite}")
    mirrors = run("apt-get", "indextargets", *query).split()
    assert mirrors, f"apt knows no Debian mirror for {suite}; run apt-get update on Debian"
    return mirrors[0]
