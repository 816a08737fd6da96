"""A small Linux guest, made of the distribution's kernel and busybox, that boots in 128 MiB.

It boots from a virtio disk, and on its serial console (lines end in CR LF) it prints:

    count N                    from 0, five times a second
    address eth0 192.0.2.7     for each interface, once DHCP has answered
    hostname NAME              these three only with a NoCloud seed
    ssh-key KEY
    user-data exited with 0    and likewise for vendor-data

At every boot it runs the seed's vendor-data and then its user-data, if they begin with `#!`, as
root and with their output on the console. They do not wait for DHCP. Like cloud-init, it gives root
the keys, and notes errors in `/run/cloud-init/result.json`. A line typed on the console is run as a
shell command.

`/data` is an ext4 file system of 16 MiB on the boot disk, written through at once; all else is in
memory. The ACPI button, `poweroff` and `reboot` work. There are drivers for virtio disks, network
interfaces, balloons and serial ports (named in `/dev/virtio-ports`), and for CD-ROMs on IDE and
virtio-scsi. SATA needs a kernel with AHCI, which Ubuntu's has and Debian's cloud kernel lacks.
"""

import shutil
from pathlib import Path

from tests.lab import boot_disk, kernel
from tests.lab.image_cache import cached
from tests.lab.programs import run

_FILES = Path(__file__).with_name("linux_guest_files")
_KERNELS = {"debian": "linux-image-cloud-amd64", "ubuntu": "linux-image-virtual"}
_DRIVERS = (
    *("virtio_pci", "virtio_console", "virtio_blk", "virtio_net", "virtio_balloon"),
    *("evdev", "button", "virtio_scsi", "ata_piix", "ahci", "sr_mod", "isofs", "squashfs"),
)


def linux_image() -> Path:
    files = sorted(path for path in _FILES.rglob("*") if path.is_file())
    code = map(Path, (__file__, boot_disk.__file__, kernel.__file__))
    return cached("linux.qcow2", [*code, *files], _build)


def _build(target, scratch):
    root = shutil.copytree(_FILES, scratch / "root")
    for folder in ("data", "dev", "proc", "root", "run", "seed", "sys", "tmp"):
        (root / folder).mkdir()
    (root / "sbin").symlink_to("bin")
    (root / "usr").symlink_to(".")
    linux, initrd = kernel.kernel_and_initrd(scratch, _KERNELS, _DRIVERS, root)

    data = scratch / "data.ext4"
    run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", data, "16M")
    boot_disk.write_boot_disk(target, linux, initrd, kernel.KERNEL_ARGUMENTS, data)
