"""Guests that run on the firmware alone, and so boot in a moment.

The counter needs UEFI. Three times a second it adds one to a UEFI variable and to a counter in the
TPM, and prints `variable N tpm N`, with 0 for no TPM. It obeys the power button, and is not signed.

The installer is an ISO for a BIOS. It writes the image `tick` to the first disk, and powers off.
"""

import io
import re
from pathlib import Path

from pycdlib.pycdlib import PyCdlib

from tests.lab.image_cache import cached
from tests.lab.programs import run
from vmq.model.tick import tick_image

_FILES = Path(__file__).with_name("firmware_guest_files")
_RECIPE = [Path(__file__), *sorted(_FILES.iterdir())]
_MIB = 1 << 20
_FREESTANDING = ("-ffreestanding", "-fpie", "-fno-stack-protector", "-fno-ident", "-mno-red-zone")


def counts_in(output):
    return [tuple(map(int, pair)) for pair in re.findall(r"variable (\d+) tpm (\d+)\n", output)]


def counter_image():
    """A raw disk with a GPT, whose one partition is for UEFI."""

    def build(target, scratch):
        target.write_bytes((bytes(_MIB) + _efi_partition(scratch)).ljust(4 * _MIB, b"\0"))
        run("sfdisk", target, input="label: gpt\nstart=1MiB, size=2MiB, type=uefi\n")

    return cached("counter.img", _RECIPE, build)


def counter_iso():
    def build(target, scratch):
        write_iso(target, uefi=_efi_partition(scratch))

    return cached("counter.iso", _RECIPE, build)


def installer_iso():
    def build(target, scratch):
        run("as", "--32", _FILES / "installer.s", "-o", "installer.o", cwd=scratch)
        link = ("ld", "-melf_i386", "-Ttext=0x7c00", "-e0x7c00", "--oformat=binary")
        run(*link, "installer.o", "-o", "installer", cwd=scratch)
        write_iso(target, bios=(scratch / "installer").read_bytes()[:512] + tick_image()[:512])

    return cached("installer.iso", _RECIPE, build)


def write_iso(target, *, bios=None, uefi=None):
    """With a boot image for each firmware that is given one."""
    iso = PyCdlib()
    iso.new()
    for name, content, platform in (("/BIOS.;1", bios, 0), ("/UEFI.;1", uefi, 0xEF)):
        if content:
            iso.add_fp(io.BytesIO(content), len(content), iso_path=name)
            iso.add_eltorito(name, platform_id=platform, efi=platform != 0)
    iso.write(str(target))
    iso.close()


def _efi_partition(scratch):
    run("gcc", *_FREESTANDING, "-O1", "-c", _FILES / "counter.c", cwd=scratch)
    link = ("ld", "-mi386pep", "--subsystem=10", "--image-base=0", "-estart", "-s")
    run(*link, "counter.o", "-o", "counter.efi", cwd=scratch)
    run("mkfs.vfat", "-C", "esp", 2048, cwd=scratch)
    run("mmd", "-i", "esp", "::EFI", "::EFI/BOOT", cwd=scratch)
    run("mcopy", "-i", "esp", "counter.efi", "::EFI/BOOT/BOOTX64.EFI", cwd=scratch)
    return (scratch / "esp").read_bytes()
