"""Files as vendors publish them and as downloads go wrong, with the real programs."""

import bz2
import gzip
import io
import lzma
import os
import random
import shutil
import struct
import tarfile
import zipfile
from pathlib import Path

import pycdlib
import pytest

from tests.lab.programs import run
from vmq.model.errors import Refused, TooLarge
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.store import disk_images
from vmq.store.disk_images import conversion
from vmq.store.disk_images.programs import Budget, check_programs
from vmq.store.objects.folder import FolderStore
from vmq.store.scratch import Scratch

NOISE = random.Random(0).randbytes(MIB // 2)
DISK = (tick_image()[:512].ljust(MIB, b"\0") + b"text " * 50_000 + NOISE).ljust(3 * MIB, b"\0")
QCOW2S = [
    "qcow2",
    "qcow2 -c",
    "qcow2 -o compat=0.10",
    "qcow2 -o cluster_size=512",
    "qcow2 -o extended_l2=on",
    "qcow2 -o preallocation=metadata",
]
OTHERS = [
    "vmdk",
    "vmdk -o subformat=streamOptimized",
    "vdi",
    "vdi -o static=on",
    "vhdx -o block_size=1M",
]


@pytest.fixture
def add(tmp_path):
    """Gives the format, the size of the disk, and the file as it would be stored."""

    def add(content, max_mib=64, max_s=100):
        scratch = Scratch(tmp_path / "data")
        with (
            scratch.receiving([content]) as given,
            disk_images.prepared(given, scratch, Budget(max_mib, max_s)) as disk,
        ):
            FolderStore(tmp_path).put("stored", disk.path)
            return (*disk_images.inspect(disk.path), tmp_path / "stored")

    yield add
    assert not any((tmp_path / "data/incoming").glob("*"))


@pytest.fixture
def convert(tmp_path):
    def convert(form, content=DISK):
        (tmp_path / "disk").write_bytes(content)
        run("qemu-img", "convert", "-f", "raw", "-O", *form.split(), "disk", "out", cwd=tmp_path)
        return (tmp_path / "out").read_bytes()

    return convert


@pytest.fixture
def create(tmp_path):
    def create(options, read="made"):
        run("qemu-img", "create", "-f", *options.split(), "made", "3M", cwd=tmp_path)
        return (tmp_path / read).read_bytes()

    return create


def packed(program, content):
    return run(*program.split(), input=content, text=False)


def assert_holds_the_disk(tmp_path, kind, disk_bytes, stored):
    (tmp_path / "expected").write_bytes(DISK)
    run("qemu-img", "compare", "-f", "raw", "-F", kind, tmp_path / "expected", stored)
    assert disk_bytes == len(DISK)


# Whole images


@pytest.mark.parametrize("form", ["raw", *QCOW2S])
def test_raw_and_qcow2_are_stored_as_they_are_with_no_program(add, convert, monkeypatch, form):
    content = convert(form)
    monkeypatch.setenv("PATH", "")
    kind, disk_bytes, stored = add(content)
    assert (kind, disk_bytes, stored.read_bytes()) == (form.split()[0], len(DISK), content)


@pytest.mark.parametrize("form", QCOW2S)
def test_a_qcow2_is_whole_though_its_last_cluster_is_not(add, convert, form):
    assert add(convert(form, NOISE[: 70 * 1024]))[1] == 70 * 1024


def test_a_qcow2_that_was_written_to_and_has_snapshots_is_whole(add, create, tmp_path):
    assert add(create("qcow2"))[:2] == ("qcow2", 3 * MIB)
    for step in ("write 4k 512", "write -z 1M 64k", "write -c 2M 64k"):
        run("qemu-io", "-f", "qcow2", "-c", step, tmp_path / "made")
        run("qemu-img", "snapshot", "-c", step, tmp_path / "made")
        assert add((tmp_path / "made").read_bytes())[:2] == ("qcow2", 3 * MIB)


@pytest.mark.parametrize("form", OTHERS)
def test_another_hypervisors_format_is_converted(add, convert, tmp_path, form):
    kind, disk_bytes, stored = add(convert(form))
    assert kind == "qcow2"
    assert_holds_the_disk(tmp_path, kind, disk_bytes, stored)


@pytest.mark.parametrize("program", ["xz -0", "gzip", "zstd", "zstd --long=28", "pzstd"])
@pytest.mark.parametrize("form", ["raw", "qcow2", "vmdk"])
def test_a_packed_image_is_unpacked(add, convert, tmp_path, program, form):
    assert_holds_the_disk(tmp_path, *add(packed(program, convert(form))))


def test_gzip_may_have_several_members_and_a_signature_after_them(add):
    content = gzip.compress(DISK[:100]) + gzip.compress(DISK[100:]) + b"a vendor's signature"
    assert add(content)[2].read_bytes() == DISK


def test_unpacked_zeros_take_no_room(add):
    stored = add(gzip.compress(bytes(32 * MIB), 1))[2].stat()
    assert (stored.st_size, stored.st_blocks * 512 < MIB) == (32 * MIB, True)


# Raw disks


def with_bytes(size_bytes, parts):
    disk = bytearray(size_bytes)
    for offset, data in parts.items():
        disk[offset : offset + len(data)] = data
    return bytes(disk)


def mbr(kind, start, sectors):
    return {446: struct.pack("<B3xB3xII", 0, kind, start, sectors), 510: b"\x55\xaa"}


def iso():
    image, content = pycdlib.PyCdlib(), io.BytesIO()
    image.new()
    image.add_fp(io.BytesIO(NOISE), len(NOISE), "/NOISE.;1")
    image.write_fp(content)
    return content.getvalue()


def file_system(program, path):
    path.write_bytes(bytes(4 * MIB))
    run(program, path)
    return path.read_bytes()


GPT = mbr(0xEE, 1, 2**32 - 1) | {512: b"EFI PART", 544: struct.pack("<Q", 2047)}
HEADERS_OF_1_MIB = {
    "a disk with an MBR": mbr(0x83, 63, 1985),
    "a disk with a GPT": GPT,
    "an exFAT file system": {3: b"EXFAT   ", 72: struct.pack("<Q", 2048), 108: b"\x09"},
    "an NTFS file system": {3: b"NTFS    \0\2", 40: struct.pack("<Q", 2048)},
    "an XFS file system": {0: struct.pack(">4sIQ", b"XFSB", 4096, 256)},
    "a Btrfs file system": {0x10040: b"_BHRfS_M", 0x100D1: struct.pack("<Q", MIB)},
    "a SquashFS file system": {0: b"hsqs", 28: b"\4", 40: struct.pack("<Q", MIB)},
    "an EROFS file system": {1024: b"\xe2\xe1\xf5\xe0", 1036: b"\x0c", 1060: b"\0\1"},
}
MAKERS = {
    "an ISO image": lambda path: iso(),
    "an ext file system": lambda path: file_system("mkfs.ext4", path),
    "a FAT file system": lambda path: file_system("mkfs.vfat", path),
}


@pytest.mark.parametrize("what", [*MAKERS, *HEADERS_OF_1_MIB])
def test_a_raw_disk_is_taken_whole_and_refused_in_part(add, tmp_path, what):
    header = HEADERS_OF_1_MIB.get(what)
    content = with_bytes(MIB, header) if header else MAKERS[what](tmp_path / "made")
    assert add(content)[:2] == ("raw", len(content))
    assert add(content + bytes(512))[0] == "raw"
    for part in (content[: len(content) // 2], gzip.compress(content[:-512], 1)):
        with pytest.raises(Refused, match=f"it is {what} that is cut short"):
            add(part)


@pytest.mark.parametrize(
    "content",
    [
        bytes(4096),
        bytes(1000),
        b"\xff" * 4096,
        tick_image(),
        tick_image()[:512] + b"a second stage",
        b"MZ".ljust(510, b"\x90") + b"\x55\xaa",
        with_bytes(512, mbr(0x83, 63, 10**6)),
        with_bytes(2048, {11: b"\0\2\1\1\0\2\xe0\0\x40\x0b\xf0", 510: b"\x55\xaa"}),
        NOISE[:510] + b"\x55\xaa" + NOISE[:512],
        NOISE,
    ],
    ids=[
        *("blank", "odd blank", "erased", "tick", "two stages", "like a program", "lone MBR"),
        *("floppy's parameters", "code in place of partitions", "encrypted"),
    ],
)
def test_blank_disks_and_boot_sectors_are_taken(add, content):
    assert add(content)[:2] == ("raw", len(content))


# What is refused


@pytest.mark.parametrize("form", QCOW2S + OTHERS)
def test_an_image_that_is_cut_short_anywhere_is_refused(add, convert, form):
    content = convert(form, NOISE * 2)
    for length in (90, 600, 70_000, len(content) // 5, len(content) // 2, len(content) - 1024):
        with pytest.raises(Refused, match=rf"(?i)a {form.split()[0]} image that is cut short"):
            add(content[:length])


@pytest.mark.parametrize("program", ["xz", "gzip", "zstd"])
def test_packed_data_that_is_cut_short_or_damaged_is_refused(add, program):
    content = packed(f"{program} -1", DISK)
    flipped = changed(content, len(content) // 2, b"damage")
    for bad in (content[:12], content[: len(content) // 2], content[:-1], flipped):
        with pytest.raises(Refused, match=f"it is {program} data that is cut short or damaged"):
            add(bad)


def tar(*names):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name in names:
            archive.addfile(tarfile.TarInfo(name))
    return content.getvalue()


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("disk.raw", tick_image())
    return content.getvalue()


FOREIGN = [
    (b"", "empty"),
    (b'<!DOCTYPE HTML PUBLIC "-//IETF//DTD HTML 2.0//EN">\n<html></html>', "a web page"),
    (b"\xef\xbb\xbf\r\n<HTML><title>Anmeldung f\xfcr".ljust(1024), "a web page"),
    (b'<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>', "an XML document"),
    (b'<?xml version="1.0"?>\n<Envelope xmlns="ovf">', "an OVF descriptor"),
    (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
    (b"0" * 128 + b"  disk.qcow2\n", "text with checksums"),
    (b'{"message": "Not Found"}', "text"),
    (b"a line of text\r\n" * 32_768, "text"),
    ("Not Found".ljust(255).encode("utf-16"), "text"),
    (tar("vm.ovf", "vm.vmdk"), "an OVA archive"),
    (tar("disk.raw"), "a tar archive"),
    (lzma.compress(tar("disk.raw")), "once unpacked with xz, it is a tar archive"),
    (gzip.compress(b"<html>"), "once unpacked with gzip, it is a web page"),
    (gzip.compress(b""), "once unpacked with gzip, it is empty"),
    (gzip.compress(lzma.compress(bytes(512))), "with xz and again with gzip"),
    (zipped(), "a zip archive"),
    (bz2.compress(bytes(512)), "bzip2; unpack it"),
    (b"%PDF-1.7\n".ljust(512, b"\0"), "a PDF document"),
    (b"\x7fELF".ljust(512, b"\0"), "a program"),
    (NOISE[:1000], "data of no known kind"),
    (b"QFI\xfb" + bytes(200), "damaged"),
]


@pytest.mark.parametrize(("content", "what"), FOREIGN, ids=[what for _, what in FOREIGN])
def test_what_is_no_disk_is_refused_as_what_it_is(add, content, what):
    with pytest.raises(Refused, match=what):
        add(content)


@pytest.mark.parametrize("kind", ["vpc", "qed", "parallels"])
def test_a_format_that_is_not_converted_is_refused_with_the_way_out(add, create, kind):
    with pytest.raises(Refused, match="qemu-img convert"):
        add(create(kind))


def changed(content, offset, data):
    return content[:offset] + data + content[offset + len(data) :]


def vmdk_with_parent(create):
    Path("base").write_bytes(create("vmdk"))
    return create("vmdk -b base -F vmdk")


def vhdx_with_parent(create):
    content = create("vhdx")
    entries_at = content.index(b"metadata") + 32
    return changed(content, entries_at + 5 * 32, conversion._VHDX_PARENT_LOCATOR)


NAMING_OTHERS = {
    "backing file": lambda create: create("qcow2 -u -b base -F raw"),
    "data file": lambda create: create("qcow2 -o data_file=other"),
    "names a data file": lambda create: changed(create("qcow2 -o data_file=other"), 79, b"\0"),
    "VMDK descriptor": lambda create: create("vmdk -o subformat=monolithicFlat"),
    "one of several": lambda create: create("vmdk -o subformat=twoGbMaxExtentSparse", "made-s001"),
    "names other files": lambda create: changed(create("vmdk"), 12, bytes(8)),
    "other files, or": lambda create: create("vmdk").replace(b"SPARSE", b"FLAT  "),
    "VMDK image that names a parent": vmdk_with_parent,
    "VHDX image that names a parent": vhdx_with_parent,
    "VDI image that names a parent": lambda create: changed(create("vdi"), 76, b"\4"),
}


@pytest.mark.parametrize("message", NAMING_OTHERS)
def test_a_file_that_names_another_is_refused_before_qemu_img_sees_it(
    add, create, tmp_path, monkeypatch, message
):
    monkeypatch.chdir(tmp_path)
    content = NAMING_OTHERS[message](create)
    only_programs(tmp_path, monkeypatch, "prlimit", "gzip")
    for given in (content, gzip.compress(content, 1)):
        with pytest.raises(Refused, match=message):
            add(given)


# Limits, and missing programs


def only_programs(folder, monkeypatch, *names):
    (folder / "bin").mkdir()
    for name in names:
        (folder / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder / "bin"))


def test_the_limit_holds_for_the_unpacked_and_the_converted_file(add, convert):
    stream = convert("vmdk -o subformat=streamOptimized", b"\1" * 4 * MIB)
    for small in (packed("zstd", bytes(4 * MIB)), stream):
        assert len(small) < MIB
        with pytest.raises(TooLarge, match="larger than the limit of 2 MiB"):
            add(small, max_mib=2)


def test_a_program_that_takes_too_long_is_ended(add, tmp_path, monkeypatch):
    only_programs(tmp_path, monkeypatch, "prlimit", "sleep")
    stuck = tmp_path / "bin/xz"
    stuck.write_text(f"#!/bin/sh\necho $$ > {tmp_path}/pid\nexec sleep 999")
    stuck.chmod(0o755)
    with pytest.raises(TooLarge, match="longer than the limit of 2s"):
        add(lzma.compress(bytes(512)), max_s=2)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_missing_program_is_named_with_its_package(add, tmp_path, monkeypatch):
    assert check_programs().level == "ok"
    only_programs(tmp_path, monkeypatch, "prlimit", "gzip", "zstd")
    finding = check_programs()
    assert (finding.level, finding.remedy.endswith("qemu-utils xz-utils")) == ("warning", True)
    with pytest.raises(Refused, match=r"xz data, which needs xz; .*apt install xz-utils"):
        add(lzma.compress(bytes(512)))
