"""Converts VMDK, VHDX and VDI to qcow2.

qemu-img would open the files that an image names, so each header is read here first. It is always
told the format, and to open no parent.
"""

import json
import re
import struct
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

from vmq.model.errors import Refused
from vmq.model.units import MIB
from vmq.store.disk_images import programs
from vmq.store.disk_images.programs import Budget
from vmq.store.disk_images.raw import SECTOR_BYTES, cut_short
from vmq.store.disk_images.signatures import Container

_VMDK_HEADER = struct.Struct("<12xQ8xQQ")
_VMDK_TYPE = re.compile(rb'^createType\s*=\s*"(\w*)"', re.MULTILINE | re.IGNORECASE)
_VMDK_PARENT = re.compile(rb"parentFileNameHint|parentCID\s*=\s*+(?!ffffffff)", re.IGNORECASE)
_VMDK_FRONT_BYTES = 21 * SECTOR_BYTES
"""Where QEMU looks for a parent, wherever the descriptor is."""
_VHDX_TABLE_BYTES = 64 * 1024
_VHDX_REGIONS_AT = 3 * _VHDX_TABLE_BYTES
_VHDX_REGION = struct.Struct("<16sQI4x")
_VHDX_METADATA = UUID("8b7ca206-4790-4b9a-b8fe-575f050f886e").bytes_le
_VHDX_PARENT_LOCATOR = UUID("a8d35f2d-b30b-454d-abf7-d3d84834ab0c").bytes_le
_VDI_TYPE_AT = 76
_VDI_DYNAMIC, _VDI_FIXED = 1, 2


def to_qcow2(source: Path, kind: Container, target: Path, budget: Budget) -> None:
    what, size_bytes = f"a {kind.upper()} image", source.stat().st_size
    with source.open("rb") as file:
        if _HAS_PARENT[kind](_Reader(file, what, size_bytes)):
            raise Refused(f"it is {what} that names a parent; merge the two, and add the result")
    options = {"driver": kind, "backing": None, "file": {"driver": "file", "filename": str(source)}}
    image = f"json:{json.dumps(options)}"
    if (end := _end_of_data(image, what, budget)) > size_bytes:
        raise cut_short(what, size_bytes, end)
    convert = ("qemu-img", "convert", "-O", "qcow2", image, str(target))
    with programs.running(convert, what, budget):
        pass


def _end_of_data(image: str, what: str, budget: Budget) -> int:
    """qemu-img would convert what is missing from the file to zeros."""
    with programs.running(("qemu-img", "map", "--output=json", image), what, budget) as lines:
        extents = (json.loads(entry) for line in lines for entry in re.findall(rb"{.*}", line))
        return max((e["offset"] + e["length"] for e in extents if "offset" in e), default=0)


class _Reader:
    def __init__(self, file: BinaryIO, what: str, size_bytes: int) -> None:
        self._file, self._what, self.size_bytes = file, what, size_bytes

    def require(self, end: int) -> None:
        if end > self.size_bytes:
            raise cut_short(self._what, self.size_bytes, end)

    def read(self, offset: int, size_bytes: int) -> bytes:
        self.require(offset + size_bytes)
        self._file.seek(offset)
        return self._file.read(size_bytes)


def _vmdk_has_parent(file: _Reader) -> bool:
    """Also refuse a VMDK that is not all in this file."""
    capacity, start, sectors = _VMDK_HEADER.unpack(file.read(0, _VMDK_HEADER.size))
    descriptor = file.read(start * SECTOR_BYTES, min(sectors * SECTOR_BYTES, MIB))
    types = {name.lower() for name in _VMDK_TYPE.findall(descriptor)}
    extents = re.findall(rb"^(?:RW|RDONLY|NOACCESS) +\d+ +(\w+)", descriptor, re.MULTILINE)
    # Without a capacity, QEMU takes the file for a descriptor and opens its extents.
    is_whole = capacity and types in ({b"monolithicsparse"}, {b"streamoptimized"})
    if not is_whole or extents != [b"SPARSE"]:
        raise Refused(
            "it is a VMDK image that names other files, or is one of several; "
            "join them with `qemu-img convert -O qcow2` first"
        )
    front = file.read(0, min(_VMDK_FRONT_BYTES, file.size_bytes))
    return bool(_VMDK_PARENT.search(descriptor + front))


def _vhdx_has_parent(file: _Reader) -> bool:
    table = file.read(_VHDX_REGIONS_AT, _VHDX_TABLE_BYTES)
    regions = list(_VHDX_REGION.iter_unpack(table[16:-16]))[: int.from_bytes(table[8:12], "little")]
    file.require(max((offset + length for _, offset, length in regions), default=0))
    metadata_at = next((offset for name, offset, _ in regions if name == _VHDX_METADATA), 0)
    return _VHDX_PARENT_LOCATOR in file.read(metadata_at, _VHDX_TABLE_BYTES)


def _vdi_has_parent(file: _Reader) -> bool:
    return int.from_bytes(file.read(_VDI_TYPE_AT, 4), "little") not in (_VDI_DYNAMIC, _VDI_FIXED)


_HAS_PARENT = {
    Container.VMDK: _vmdk_has_parent,
    Container.VHDX: _vhdx_has_parent,
    Container.VDI: _vdi_has_parent,
}
