"""Finds the systems on a raw disk, cleans those that it can, and says what it could not."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from vmq_workers.storage.cleaning import identity
from vmq_workers.storage.cleaning.ext import ExtFileSystem, Uncleanable
from vmq_workers.storage.cleaning.sandbox import Sandbox, missing_packages
from vmq_workers.storage.programs import output_of, path_of

_SECTOR_BYTES = 512
_EXT = ("ext2", "ext3", "ext4")
_WITHOUT_IDENTITY = ("", "vfat")
"""Such as GRUB's own partition, and UEFI's."""
_MAX_PARTITIONS = 32
_MAX_NOTES, _MAX_NOTE_LENGTH = 20, 200
_CONVERT = ("qemu-img", "convert", "-f", "raw", "-O", "raw")


@dataclass(frozen=True)
class _Volume:
    name: str
    offset_bytes: int
    size_bytes: int


def clean_disk(disk: IO[bytes], scratch: Path, check: Callable[[], None]) -> tuple[str, ...]:
    """Return what may be left of the VM. Each completes "the image was not cleaned of ..."."""
    if missing := missing_packages():
        return (f"anything, since its host lacks {' and '.join(missing)}",)
    sandbox, has_cleaned = Sandbox(disk, check), False
    left: list[str] = []
    for volume in _volumes(sandbox, os.fstat(disk.fileno()).st_size):
        try:
            if _holds_ext(sandbox, volume):
                notes = _clean(disk, volume, scratch, check)
                left, has_cleaned = left + (notes or []), has_cleaned or notes is not None
        except Uncleanable as error:
            left.append(f"{volume.name}, which {error}")
    if not has_cleaned:
        left.insert(0, "anything, since no Linux system that can be cleaned was found")
    if len(left) > _MAX_NOTES:
        left[_MAX_NOTES:] = [f"{len(left) - _MAX_NOTES} more such things"]
    return tuple(" ".join(note.split())[:_MAX_NOTE_LENGTH] for note in left)


def _volumes(sandbox: Sandbox, disk_bytes: int) -> list[_Volume]:
    table = sandbox.run("partx", "--raw", "--noheadings", "-o", "NR,START,SECTORS", sandbox.disk)
    volumes = []
    for line in table.stdout.splitlines()[:_MAX_PARTITIONS]:
        number, start, sectors = map(int, line.split())
        offset_bytes = start * _SECTOR_BYTES
        size_bytes = min(sectors * _SECTOR_BYTES, disk_bytes - offset_bytes)
        volumes.append(_Volume(f"partition {number}", offset_bytes, size_bytes))
    return [each for each in volumes if each.size_bytes > 0] or [_Volume("the disk", 0, disk_bytes)]


def _holds_ext(sandbox: Sandbox, volume: _Volume) -> bool:
    place = (f"--offset={volume.offset_bytes}", f"--size={volume.size_bytes}")
    found = sandbox.run("blkid", "--probe", *place, "-s", "TYPE", "-o", "value", sandbox.disk)
    if (kind := found.stdout.strip()) not in (*_EXT, *_WITHOUT_IDENTITY):
        raise Uncleanable(f"holds {kind}; only ext2, ext3 and ext4 can be cleaned")
    return kind in _EXT


def _clean(
    disk: IO[bytes], volume: _Volume, scratch: Path, check: Callable[[], None]
) -> list[str] | None:
    """None if it holds no system.

    The work is done on a copy, since e2fsck forgets an offset when it replays a journal.
    """
    file = {"filename": path_of(disk), "discard": "unmap"}
    part = {"offset": volume.offset_bytes, "size": volume.size_bytes, "discard": "unmap"}
    in_disk = f"json:{json.dumps({'driver': 'raw', 'file': file, **part})}"
    with TemporaryFile(dir=scratch) as copy:
        output_of((*_CONVERT, in_disk, path_of(copy)), check)
        file_system = ExtFileSystem(Sandbox(copy, check))
        file_system.recover()
        if not identity.is_root(file_system):
            return None
        left = identity.remove_identity(file_system)
        file_system.commit()
        output_of((*_CONVERT, "-n", path_of(copy), in_disk), check)
    return left
