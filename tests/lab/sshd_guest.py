"""The small Linux guest, with two programs that stock images have: OpenSSH's sshd and `script`.

They lie in `/data` with their libraries, since a larger initrd would slow the boot.
"""

import os
import re
import shutil
from pathlib import Path

from tests.lab import boot_disk
from tests.lab.image_cache import cached
from tests.lab.linux_guest import linux_image
from tests.lab.programs import run

_USERS = "root:x:0:0:root:/root:/bin/sh\nsshd:x:100:100::/run/sshd:/bin/false\n"
_BOOT_PARTITION = "@@1M"


def sshd_image() -> Path:
    return cached("sshd.qcow2", [Path(__file__), linux_image().name], _build)


def _build(target, scratch):
    raw, data, root = scratch / "small.raw", scratch / "data", scratch / "root"
    run("qemu-img", "convert", "-O", "raw", linux_image(), raw)
    run("mcopy", "-i", f"{raw}{_BOOT_PARTITION}", "::linux", "::initrd", "::syslinux.cfg", scratch)
    _gather_programs(scratch, data)

    for folder in ("bin", "etc/ssh"):
        (root / folder).mkdir(parents=True)
    for name in ("bin/sshd", "bin/script", "lib", "lib64"):
        (root / name).symlink_to(f"/data/{name}")
    (root / "etc/passwd").write_text(_USERS)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / "etc/ssh/ssh_host_ed25519_key")

    # The kernel unpacks one archive after another.
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    more = scratch / "more"
    run("busybox", "cpio", "-o", "-H", "newc", "-R", "0:0", "-F", more, input=names, cwd=root)
    with (scratch / "initrd").open("ab") as initrd:
        initrd.write(bytes(-initrd.tell() % 4) + more.read_bytes())

    disk = scratch / "data.ext4"
    run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", data, disk, "32M")
    arguments = (scratch / "syslinux.cfg").read_text().partition("APPEND ")[2].strip()
    boot_disk.write_boot_disk(target, scratch / "linux", scratch / "initrd", arguments, disk)


def _gather_programs(scratch, data):
    """sshd is unpacked and not installed, which would start it on this machine."""
    packages = scratch / "packages"
    run("apt-get", "download", "openssh-server", "libwrap0", cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "--extract", package, packages)
    programs = {"bin/sshd": packages / "usr/sbin/sshd", "bin/script": shutil.which("script")}
    programs |= {f"lib/openssh/{p.name}": p for p in packages.glob("usr/lib/openssh/sshd-*")}

    folders = os.pathsep.join(str(path.parent) for path in packages.rglob("libwrap.so.0"))
    needed = run("env", f"LD_LIBRARY_PATH={folders}", "ldd", *programs.values())
    assert "not found" not in needed, needed
    libraries = {f"lib/{name}": path for name, path in re.findall(r"(\S+) => (/\S+)", needed)}
    [loader] = set(re.findall(r"\t(/lib64/\S+)", needed))
    for name, path in (programs | libraries | {loader[1:]: loader}).items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, data / name)
