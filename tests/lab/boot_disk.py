"""A bootable qcow2 disk, made without root, loop devices or mounts."""

import struct
from pathlib import Path

from tests.lab.programs import run

_MIB = 1 << 20
_SECTOR = 512
_MBR_CODE = Path("/usr/lib/SYSLINUX/mbr.bin")
_FAT16, _LINUX = 0x0E, 0x83
_ACTIVE = 0x80


def write_boot_disk(target, kernel, initrd, arguments, filesystem):
    """Partition 1 has syslinux with the kernel, and partition 2 is the image `filesystem`."""
    boot_mib = (kernel.stat().st_size + initrd.stat().st_size) // _MIB + 4
    size_bytes = filesystem.stat().st_size
    boot, raw = target.with_suffix(".fat"), target.with_suffix(".raw")

    run("mkfs.vfat", "-C", "-F16", "-s2", "-h", _MIB // _SECTOR, boot, boot_mib * 1024)
    run("syslinux", "--install", boot)
    run("mcopy", "-i", boot, kernel, "::linux")
    run("mcopy", "-i", boot, initrd, "::initrd")
    menu = f"DEFAULT guest\nLABEL guest\nLINUX linux\nINITRD initrd\nAPPEND {arguments}\n"
    run("mcopy", "-i", boot, "-", "::syslinux.cfg", input=menu)

    table = _partition(_ACTIVE, _FAT16, _MIB, boot_mib * _MIB)
    table += _partition(0, _LINUX, (1 + boot_mib) * _MIB, size_bytes)
    raw.write_bytes(_MBR_CODE.read_bytes().ljust(446, b"\0") + table.ljust(64, b"\0") + b"\x55\xaa")
    for part, start_mib in ((boot, 1), (filesystem, 1 + boot_mib)):
        run("dd", f"if={part}", f"of={raw}", "bs=1M", f"seek={start_mib}", "conv=sparse")
    run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, target)


def _partition(flags, kind, start_bytes, size_bytes):
    return struct.pack("<B3xB3xII", flags, kind, start_bytes // _SECTOR, size_bytes // _SECTOR)
