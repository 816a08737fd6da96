"""Which firmware an image needs, for disks that the real programs have made."""

import pytest

from tests.lab.firmware_guests import write_iso
from tests.lab.programs import run
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.store import disk_images
from vmq.store.disk_images.programs import Budget

CODE = b"\xfa\x33\xc0"
ESP = "size=1MiB, type=uefi"
BIOS_BOOT = "size=1MiB, type=21686148-6449-6E6F-744E-656564454649"


def needs_uefi(path):
    return disk_images.needs_uefi(path, disk_images.inspect(path)[0], Budget(64, 100))


@pytest.fixture
def partitioned(tmp_path):
    def partitioned(label, *partitions, code=b""):
        (disk := tmp_path / "disk").write_bytes(bytes(8 * MIB))
        run("sfdisk", disk, input="\n".join((f"label: {label}", *partitions)))
        with disk.open("r+b") as file:
            file.write(code)
        return disk

    return partitioned


@pytest.mark.parametrize(
    ("label", "partitions", "code", "expected"),
    [
        ("gpt", [ESP, "type=linux"], b"", True),
        ("gpt", [ESP, "type=linux"], CODE, True),  # as Windows leaves it
        ("gpt", [BIOS_BOOT, ESP], b"", True),
        ("gpt", [BIOS_BOOT, ESP, "type=linux"], CODE, False),  # as most cloud images are
        ("gpt", [ESP, "attrs=LegacyBIOSBootable"], CODE, False),
        ("gpt", ["type=linux"], b"", False),
        ("dos", [ESP, "type=linux"], b"", True),
        ("dos", [ESP, "type=linux, bootable"], CODE, False),
        ("dos", [ESP, "type=linux"], CODE + b"GRUB", False),
        ("dos", ["type=linux, bootable"], CODE, False),
    ],
)
def test_a_disk_needs_uefi_if_a_bios_has_nothing_to_boot(
    partitioned, label, partitions, code, expected
):
    assert needs_uefi(partitioned(label, *partitions, code=code)) == expected


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-c",
        "-c -o compression_type=zstd",
        "-o compat=0.10",
        "-o cluster_size=512",
        "-c -o cluster_size=512",
        "-o extended_l2=on",
        "-o preallocation=metadata",
    ],
)
def test_the_partitions_are_found_in_any_qcow2(partitioned, tmp_path, options):
    for partitions, expected in (([ESP], True), ([ESP, BIOS_BOOT], False)):
        disk = partitioned("gpt", *partitions, code=CODE)
        run("qemu-img", "convert", "-Oqcow2", *options.split(), disk, tmp_path / "image")
        assert needs_uefi(tmp_path / "image") == expected


@pytest.mark.parametrize(
    ("firmwares", "expected"),
    [((), False), (("bios",), False), (("uefi",), True), (("bios", "uefi"), False)],
)
def test_an_iso_needs_uefi_if_its_catalog_has_nothing_else(tmp_path, firmwares, expected):
    write_iso(tmp_path / "iso", **dict.fromkeys(firmwares, bytes(2048)))
    assert needs_uefi(tmp_path / "iso") == expected


@pytest.mark.parametrize("content", [tick_image(), tick_image()[:512], bytes(MIB)], ids=len)
def test_a_disk_without_partitions_does_not(tmp_path, content):
    (tmp_path / "disk").write_bytes(content)
    assert not needs_uefi(tmp_path / "disk")
