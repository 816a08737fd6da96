"""Says what a file is from its first bytes, and never from its name."""

import re
from enum import StrEnum

from vmq.model.errors import Refused
from vmq.model.vms import ImageFormat
from vmq.store.disk_images import raw

QCOW2_MAGIC = b"QFI\xfb"
HEAD_BYTES = 128 * 1024
"""Enough to reach the superblock of every file system that `raw` knows."""


class Compression(StrEnum):
    """Each is also the name of its program."""

    XZ = "xz"
    GZIP = "gzip"
    ZSTD = "zstd"


class Container(StrEnum):
    """The formats that are converted, by qemu-img's names."""

    VMDK = "vmdk"
    VHDX = "vhdx"
    VDI = "vdi"


Kind = ImageFormat | Compression | Container

_KINDS: dict[bytes, Kind] = {
    QCOW2_MAGIC: ImageFormat.QCOW2,
    rb"\xfd7zXZ\0": Compression.XZ,
    rb"\x1f\x8b\x08": Compression.GZIP,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": Compression.ZSTD,  # pzstd begins with the second
    rb"KDMV": Container.VMDK,
    rb"vhdxfile": Container.VHDX,
    rb".{64}\x7f\x10\xda\xbe": Container.VDI,
}
_UNPACK = "unpack it, and add the disk that is inside"
_CONVERT = "use `qemu-img convert -O qcow2` first"
_NO_DISK = "not a disk image; check the link or the file's name"
_OTHER_FORMATS = {
    rb"(?=[^\0]*\.ovf\0).{257}ustar": "an OVA archive; unpack it with `tar -xf`, and add its VMDK",
    rb".{257}ustar": f"a tar archive; {_UNPACK}",
    rb"PK\x03\x04|PK\x05\x06": f"a zip archive; {_UNPACK}",
    rb"7z\xbc\xaf\x27\x1c": f"a 7z archive; {_UNPACK}",
    rb"Rar!\x1a\x07": f"a RAR archive; {_UNPACK}",
    rb"07070[127]": f"a cpio archive, such as an initrd, {_NO_DISK}",
    rb"VMA\0": "a Proxmox backup; unpack it with `vma extract`, and add its disk",
    rb"MSWIM\0": f"a Windows WIM archive, {_NO_DISK}",
    rb"!<arch>\n|\xed\xab\xee\xdb": f"a software package, {_NO_DISK}",
    rb"BZh[1-9]": "compressed with bzip2; unpack it first",
    rb"\x04\x22\x4d\x18": "compressed with lz4; unpack it first",
    rb"LZIP\x01|\x5d\0\0.\0\xff{8}": "compressed with lzip or lzma; unpack it first",
    rb"\x89LZO\0": "compressed with lzop; unpack it first",
    rb"conectix": f"a VHD image; {_CONVERT}",
    rb"QED\0": f"a QED image; {_CONVERT}",
    rb"Withou(tFreeSpace|FreSpacExt)": f"a Parallels image; {_CONVERT}",
    rb"COWD": f"a VMDK snapshot, which needs its parent; {_CONVERT}",
    rb"\x3a\xff\x26\xed": "an Android sparse image; unpack it with `simg2img` first",
    rb"LibvirtQemud|QEVM": f"a guest's saved memory, {_NO_DISK}",
    rb"MZ.{512}HdrS": f"a Linux kernel, {_NO_DISK}",
    rb"%PDF-": f"a PDF document, {_NO_DISK}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": f"a picture, {_NO_DISK}",
    rb"d(8:announce|7:comment|10:created by|4:info)": "a torrent; add the file that it describes",
    rb"SQLite format 3\0": f"a database, {_NO_DISK}",
}
_UNLESS_A_DISK = {
    rb"\x7fELF|MZ": f"a program, {_NO_DISK}",
    rb"\xff\xfe([\t-~]\0){4}|\xfe\xff(\0[\t-~]){4}": f"text, {_NO_DISK}",
}
"""Boot code may begin like these."""
_CONTROL_CHARACTER = re.compile(rb"[\0-\x06\x0e-\x1a\x1c-\x1f]")
_TEXTS = {
    rb'createtype\s*=\s*"': f"a VMDK descriptor, which names other files; {_CONVERT}",
    rb"<!doctype html|<html|<head|<body": f"a web page, {_NO_DISK}",
    rb"<(ovf:)?envelope": "an OVF descriptor; add the VMDK that it names",
    rb"\A\s*<(\?xml|error)": f"an XML document, {_NO_DISK}",
    rb"\Aversion https://git-lfs": "a Git LFS pointer; fetch the image with `git lfs pull`",
    rb"\b[0-9a-f]{64,128}\b": f"text with checksums, {_NO_DISK}",
}


def identify(head: bytes) -> Kind:
    """Refuse what is known to be something else. A raw disk has no signature, and is the rest."""
    if not head:
        raise Refused("it is empty")
    for signature, kind in _KINDS.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    what = _first_match(_OTHER_FORMATS, head)
    if what is None and not raw.is_recognised(head):
        what = _first_match(_UNLESS_A_DISK, head) or _kind_of_text(head)
    if what:
        raise Refused(f"it is {what}")
    return ImageFormat.RAW


def _first_match(signatures: dict[bytes, str], head: bytes) -> str | None:
    return next((what for sign, what in signatures.items() if re.match(sign, head, re.S)), None)


def _kind_of_text(head: bytes) -> str | None:
    text = head.rstrip(b"\0")  # VMware pads its descriptors
    if _CONTROL_CHARACTER.search(text):
        return None
    known = next((what for words, what in _TEXTS.items() if re.search(words, text.lower())), None)
    return known or (f"text, {_NO_DISK}" if text == head else None)
