"""Finds whether a raw disk is whole, from the size that its partitions or file system declare."""

import struct
from collections.abc import Callable
from typing import Literal

from vmq.model.errors import Refused

SECTOR_BYTES = 512
_BOOT_SIGNATURE = b"\x55\xaa"
_MBR_ENTRY = struct.Struct("<B3xB3xII")
_MBR_TABLE = slice(446, 510)
_PROTECTIVE_PARTITION = 0xEE


def is_recognised(head: bytes) -> bool:
    """Whether it begins like a blank disk, a boot sector, a partition table or a file system."""
    is_blank = not head.strip(b"\0\xff")
    return is_blank or head[510:512] == _BOOT_SIGNATURE or _declared(head) is not None


def check(head: bytes, size_bytes: int) -> None:
    what, needed_bytes = _declared(head) or ("", 0)
    if size_bytes < needed_bytes:
        raise cut_short(what, size_bytes, needed_bytes)
    if size_bytes % SECTOR_BYTES and not is_recognised(head):
        raise Refused(
            "it is data of no known kind, and not a whole number of sectors as a disk is; "
            "check the link or the file's name"
        )


def cut_short(what: str, size_bytes: int, needed_bytes: int) -> Refused:
    return Refused(
        f"it is {what} that is cut short, with {size_bytes:,} bytes of at least "
        f"{needed_bytes:,}; download or copy it again"
    )


def _declared(head: bytes) -> tuple[str, int] | None:
    for what, size_of in _LAYOUTS.items():
        if size_bytes := size_of(head):
            return what, size_bytes
    return None


def _int(head: bytes, offset: int, width: int, order: Literal["little", "big"] = "little") -> int:
    return int.from_bytes(head[offset : offset + width], order)


# Each of these gives the size in bytes, or 0 if the disk is not of its kind.


def _iso(head: bytes) -> int:
    at = 32768
    if not head.startswith(b"\x01CD001", at):
        return 0
    return _int(head, at + 80, 4) * _int(head, at + 128, 2)


def _gpt(head: bytes) -> int:
    """The second copy of the table is in the disk's last sector."""
    for sector_bytes in (SECTOR_BYTES, 4096):
        if head.startswith(b"EFI PART", sector_bytes):
            return (_int(head, sector_bytes + 32, 8) + 1) * sector_bytes
    return 0


def _fat(head: bytes) -> int:
    """Boot sectors often carry FAT's parameters with nothing behind, so the FAT must be there."""
    sector_bytes, media = _int(head, 11, 2), head[21:22]
    if sector_bytes not in (512, 1024, 2048, 4096) or media < b"\xf0":
        return 0
    if not head.startswith(media + b"\xff\xff", _int(head, 14, 2) * sector_bytes):
        return 0
    return (_int(head, 19, 2) or _int(head, 32, 4)) * sector_bytes


def _exfat(head: bytes) -> int:
    return _int(head, 72, 8) << _int(head, 108, 1) if head.startswith(b"EXFAT   ", 3) else 0


def _ntfs(head: bytes) -> int:
    return _int(head, 40, 8) * _int(head, 11, 2) if head.startswith(b"NTFS    ", 3) else 0


def _mbr(head: bytes) -> int:
    """A lone boot sector has no partitions to lose, and may have code where they would be."""
    if len(head) <= SECTOR_BYTES or head[510:512] != _BOOT_SIGNATURE:
        return 0
    entries = list(_MBR_ENTRY.iter_unpack(head[_MBR_TABLE]))
    if any(status not in (0, 0x80) for status, *_ in entries):
        return 0
    ends = (
        (start + sectors) * SECTOR_BYTES
        for _, kind, start, sectors in entries
        if start and kind not in (0, _PROTECTIVE_PARTITION)
    )
    return max(ends, default=0)


def _ext(head: bytes) -> int:
    at = 1024
    block_shift, revision = _int(head, at + 24, 4), _int(head, at + 76, 4)
    if not head.startswith(b"\x53\xef", at + 56) or block_shift > 6 or revision > 1:
        return 0
    return _int(head, at + 4, 4) * (1024 << block_shift)


def _xfs(head: bytes) -> int:
    return _int(head, 4, 4, "big") * _int(head, 8, 8, "big") if head.startswith(b"XFSB") else 0


def _btrfs(head: bytes) -> int:
    at = 65536
    return _int(head, at + 209, 8) if head.startswith(b"_BHRfS_M", at + 64) else 0


def _squashfs(head: bytes) -> int:
    return _int(head, 40, 8) if head.startswith(b"hsqs") and _int(head, 28, 2) == 4 else 0


def _erofs(head: bytes) -> int:
    at = 1024
    if not head.startswith(b"\xe2\xe1\xf5\xe0", at):
        return 0
    return _int(head, at + 36, 4) << _int(head, at + 12, 1)


_LAYOUTS: dict[str, Callable[[bytes], int]] = {
    "an ISO image": _iso,
    "a disk with a GPT": _gpt,
    "a FAT file system": _fat,
    "an exFAT file system": _exfat,
    "an NTFS file system": _ntfs,
    "a disk with an MBR": _mbr,
    "an ext file system": _ext,
    "an XFS file system": _xfs,
    "a Btrfs file system": _btrfs,
    "a SquashFS file system": _squashfs,
    "an EROFS file system": _erofs,
}
"""The first that matches counts: an ISO may hold partitions, and partitions an old superblock."""
