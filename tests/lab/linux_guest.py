"""A small Linux guest, made of the distribution's kernel and busybox, that boots in 128 MiB.

It boots from a virtio disk, and on its serial console (lines end in CR LF) it prints:

    count N                    from 0, five times a second
    address eth0 192.0.2.7     for each interface, once DHCP has answered
    hostname NAME              these three only with a NoCloud seed
    ssh-key KEY
    user-data exited with 0    and likewise for vendor-data

At every boot it runs the seed's vendor-data and then its user-data, if they begin with `#!`, as
root and with their output on the console. They do not wait for DHCP. A line typed on the console
is run as a shell command.

`/data` is an ext4 file system of 16 MiB on the boot disk, written through at once; all else is in
memory. The ACPI button, `poweroff` and `reboot` work. There are drivers for virtio disks, network
interfaces, balloons and serial ports (named in `/dev/virtio-ports`), and for CD-ROMs on IDE and
virtio-scsi. SATA needs a kernel with AHCI, which Ubuntu's has and Debian's cloud kernel lacks.

Building it takes apt's package lists, but not root.
"""

import platform
import re
import shutil
from pathlib import Path

from tests.lab import boot_disk
from tests.lab.image_cache import cached
from tests.lab.programs import run

_FILES = Path(__file__).with_name("linux_guest_files")
_KERNELS = {"debian": "linux-image-cloud-amd64", "ubuntu": "linux-image-virtual"}
_DRIVERS = (
    *("virtio_pci", "virtio_console", "virtio_blk", "virtio_net", "virtio_balloon"),
    *("evdev", "button", "virtio_scsi", "ata_piix", "ahci", "sr_mod", "isofs"),
)
_DECOMPRESSORS = {".ko": ("cat",), ".xz": ("xz", "-dc"), ".zst": ("zstd", "-dc")}
_KERNEL_ARGUMENTS = (
    "console=ttyS0 quiet loglevel=2 panic=-1 no_timer_check tsc=reliable nokaslr mitigations=off "
    "cryptomgr.notests init_on_alloc=0 audit=0 edd=off"
)


def linux_image() -> Path:
    files = sorted(path for path in _FILES.rglob("*") if path.is_file())
    return cached("linux.qcow2", [Path(__file__), Path(boot_disk.__file__), *files], _build)


def _build(target, scratch):
    packages = _unpack(scratch, "busybox-static", *_kernel_packages())
    [kernel] = packages.glob("boot/vmlinuz-*")
    [busybox] = packages.glob("**/bin/busybox")

    root = shutil.copytree(_FILES, scratch / "root")
    for folder in ("bin", "data", "dev", "modules", "proc", "root", "run", "seed", "sys", "tmp"):
        (root / folder).mkdir()
    (root / "sbin").symlink_to("bin")
    (root / "usr").symlink_to(".")
    shutil.copy(busybox, root / "bin")
    for position, module in enumerate(_modules(packages)):
        (root / "modules" / f"{position:02}.ko").write_bytes(module)

    # Reading the archive uncompressed is quicker than unpacking it under emulation.
    initrd, data = scratch / "initrd", scratch / "data.ext4"
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    run(busybox, "cpio", "-o", "-H", "newc", "-R", "0:0", "-F", initrd, input=names, cwd=root)
    run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", data, "16M")
    boot_disk.write_boot_disk(target, kernel, initrd, _KERNEL_ARGUMENTS, data)


def _kernel_packages():
    """The current kernel, with its modules where those are a package of their own."""
    names = [_KERNELS[platform.freedesktop_os_release()["ID"]]]
    for name in names:
        dependencies = run("apt-cache", "depends", "--important", name)
        names += re.findall(r"Depends: (linux-(?:image|binary|modules)-\d\S+)", dependencies)
    return names[1:]


def _unpack(scratch, *names):
    run("apt-get", "download", *names, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "--extract", package, scratch / "packages")
    return scratch / "packages"


def _modules(packages):
    """The drivers that the kernel has as modules, each after those that it depends on."""
    paths = {path.name.split(".")[0].replace("-", "_"): path for path in packages.rglob("*.ko*")}
    ordered = {}

    def add(name):
        if name in paths and name not in ordered:
            module = run(*_DECOMPRESSORS[paths[name].suffix], paths[name], text=False)
            for dependency in re.search(rb"\0depends=([^\0]*)", module)[1].decode().split(","):
                add(dependency.replace("-", "_"))
            ordered[name] = module

    for driver in _DRIVERS:
        add(driver)
    return ordered.values()
