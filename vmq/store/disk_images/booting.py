"""Finds whether only UEFI can boot a disk, from its partitions or an ISO's boot catalog."""

import struct
from collections.abc import Callable
from uuid import UUID

from vmq.store.disk_images.raw import SECTOR_BYTES

Reader = Callable[[int, int], bytes]
"""Gives as many bytes as are asked for from an offset in the disk, and zeros past its end."""

_MBR = struct.Struct("<440s6x64s2s")
_MBR_ENTRY = struct.Struct("<B3xB11x")
_GPT_HEADER = struct.Struct("<8s64xQII")
_GPT_ENTRY = struct.Struct("<16s32xQ")
_MAX_GPT_BYTES = 1 << 20
_ACTIVE, _PROTECTIVE = 0x80, 0xEE
_EFI = 0xEF
"""Both a type of partition in an MBR, and a platform in a boot catalog."""
_EFI_SYSTEM = UUID("c12a7328-f81f-11d2-ba4b-00a0c93ec93b").bytes_le
_BIOS_BOOT = UUID("21686148-6449-6e6f-744e-656564454649").bytes_le
_FREEBSD_BOOT = UUID("83bd6b9d-7f41-11dc-be0b-001560b84f0f").bytes_le
_LEGACY_BOOTABLE_BIT = 1 << 2
_ISO_BLOCK_BYTES = 2048
_EL_TORITO = b"\0CD001\1EL TORITO SPECIFICATION"
_CATALOG_ENTRY = struct.Struct("<BBH28x")
_CATALOG_HEADERS = (0x01, 0x90, 0x91)
_X86_BIOS = 0


def needs_uefi(read: Reader) -> bool:
    """A disk that either firmware can boot does not, nor does one that neither can."""
    if platforms := _catalog_platforms(read):
        return _EFI in platforms and _X86_BIOS not in platforms
    code, table, signature = _MBR.unpack(read(0, SECTOR_BYTES))
    if signature != b"\x55\xaa":
        return False
    mbr, gpt = list(_MBR_ENTRY.iter_unpack(table)), _gpt_partitions(read)
    if not any(kind == _EFI for _, kind in mbr) and not any(kind == _EFI_SYSTEM for kind, _ in gpt):
        return False
    # Partitioning tools leave code that only looks for an active partition, so code is not enough.
    has_somewhere_to_go = (
        b"GRUB" in code
        or any(status == _ACTIVE and kind not in (_PROTECTIVE, _EFI) for status, kind in mbr)
        or any(kind in (_BIOS_BOOT, _FREEBSD_BOOT) or f & _LEGACY_BOOTABLE_BIT for kind, f in gpt)
        or (not gpt and any(status == _ACTIVE for status, _ in mbr))
    )
    return not (any(code) and has_somewhere_to_go)


def _gpt_partitions(read: Reader) -> list[tuple[bytes, int]]:
    """The type and the flags of each."""
    magic, sector, count, entry_bytes = _GPT_HEADER.unpack(read(SECTOR_BYTES, _GPT_HEADER.size))
    if (
        magic != b"EFI PART"
        or entry_bytes < _GPT_ENTRY.size
        or count * entry_bytes > _MAX_GPT_BYTES
    ):
        return []
    table = read(sector * SECTOR_BYTES, count * entry_bytes)
    return [_GPT_ENTRY.unpack_from(table, index * entry_bytes) for index in range(count)]


def _catalog_platforms(read: Reader) -> set[int]:
    record = read(17 * _ISO_BLOCK_BYTES, 75)
    if not record.startswith(_EL_TORITO):
        return set()
    catalog = read(int.from_bytes(record[71:], "little") * _ISO_BLOCK_BYTES, _ISO_BLOCK_BYTES)
    entries = _CATALOG_ENTRY.iter_unpack(catalog)
    return {platform for kind, platform, _ in entries if kind in _CATALOG_HEADERS}
