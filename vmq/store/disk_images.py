"""Says what kind of disk image a file is, from its content and never from its name."""

import struct
from pathlib import Path
from typing import BinaryIO

from vmq.model.errors import Refused
from vmq.model.units import MAX_SIZE_MIB, MIB
from vmq.model.vms import ImageFormat

_QCOW2 = b"QFI\xfb"
_HEADER = struct.Struct(">4sIQIIQI36xQ20xI")
_EXTENSION = struct.Struct(">II")
_VERSION_2_HEADER_BYTES = 72
_EXTERNAL_DATA_BIT = 1 << 2
_DATA_FILE_EXTENSION = int.from_bytes(b"DATA")
_MAX_EXTENSIONS = 64
_UNSUPPORTED = {
    b"\x1f\x8b\x08": "compressed with gzip; unpack it first",
    b"\xfd7zXZ\0": "compressed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"BZh": "compressed with bzip2; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"KDMV": "a VMDK image; use `qemu-img convert -O qcow2` first",
    b"# Disk DescriptorFile": "a VMDK image; use `qemu-img convert -O qcow2` first",
    b"vhdxfile": "a VHDX image; use `qemu-img convert -O qcow2` first",
    b"conectix": "a VHD image; use `qemu-img convert -O qcow2` first",
    b"QED\0": "a QED image; use `qemu-img convert -O qcow2` first",
    b"<<< ": "a VDI image; use `qemu-img convert -O qcow2` first",
    b"<!doctype html": "a web page, not a disk image",
    b"<!DOCTYPE html": "a web page, not a disk image",
}


def inspect(path: Path) -> tuple[ImageFormat, int]:
    """Return the format and the size of the disk in bytes, or refuse the file."""
    with path.open("rb") as file:
        head = file.read(_HEADER.size)
        if head.startswith(_QCOW2):
            return ImageFormat.QCOW2, _qcow2_size(head, file)
    if not head:
        raise Refused("the file is empty")
    for magic, what in _UNSUPPORTED.items():
        if head.startswith(magic):
            raise Refused(f"the file is {what}")
    return ImageFormat.RAW, path.stat().st_size


def _qcow2_size(head: bytes, file: BinaryIO) -> int:
    """A file that an image names would be opened on the host, with the hypervisor's rights."""
    if len(head) < _HEADER.size:
        raise Refused("the qcow2 image is cut short")
    _, version, backing_at, _, _, size, cipher, features, header_bytes = _HEADER.unpack(head)
    if version == 2:
        features, header_bytes = 0, _VERSION_2_HEADER_BYTES
    if version not in (2, 3) or not 0 < size <= MAX_SIZE_MIB * MIB:
        raise Refused("the qcow2 image has a damaged header, or is of an unknown version")
    if cipher:
        raise Refused("the qcow2 image is encrypted; hosts could not read it")
    if backing_at:
        raise Refused("the image names a backing file; flatten it with `qemu-img convert` first")
    if features & _EXTERNAL_DATA_BIT or _DATA_FILE_EXTENSION in _extensions(file, header_bytes):
        raise Refused("the image names a data file; flatten it with `qemu-img convert` first")
    return int(size)


def _extensions(file: BinaryIO, offset: int) -> list[int]:
    kinds: list[int] = []
    while len(kinds) < _MAX_EXTENSIONS:
        file.seek(offset)
        kind, length = _EXTENSION.unpack(file.read(_EXTENSION.size).ljust(_EXTENSION.size, b"\0"))
        if not kind:
            return kinds
        kinds.append(kind)
        offset += _EXTENSION.size + -(-length // 8) * 8
    raise Refused("the qcow2 image has a damaged header")
