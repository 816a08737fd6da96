"""Packs the folder that a command works in, and unpacks the results that come back."""

import hashlib
import shutil
import tarfile
import zlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import IO

from vmq.client.packing import FolderTar
from vmq.model.commands import WORK
from vmq.model.errors import Refused
from vmq.model.views.data import FolderDigest

_CD_ROM_SLACK_BYTES = 256 * 1024
"""Linux reads ahead on a CD-ROM, and fails on the last sectors if nothing follows them."""


def for_command(folder: Path) -> FolderTar:
    return FolderTar(folder, WORK, _CD_ROM_SLACK_BYTES)


def pack(folder: Path, file: IO[bytes]) -> None:
    file.writelines(for_command(folder).blocks())


def digest_of(tar: FolderTar, project: str | None = None) -> FolderDigest:
    checksum, size_bytes = hashlib.sha256(), 0
    for block in tar.blocks():
        checksum.update(block)
        size_bytes += len(block)
    return FolderDigest(checksum.hexdigest(), size_bytes, project)


def unpack(file: IO[bytes], wanted: Collection[str], into: Path) -> list[str]:
    """Write the files and folders at or below the wanted paths, and return those that are missing.

    The guest wrote the archive, so links, devices and any other path are skipped.
    """
    roots = {PurePosixPath(path) for path in wanted}
    missing = set(roots)
    try:
        with tarfile.open(fileobj=file, mode="r:gz") as tar:
            for member in tar:
                name = PurePosixPath(member.name)
                found = roots.intersection((name, *name.parents))
                is_inside = not name.is_absolute() and ".." not in name.parts
                if found and is_inside and _write(tar, member, into / name):
                    missing -= found
    except (tarfile.TarError, EOFError, KeyError, zlib.error) as error:
        raise Refused(f"the results arrived damaged or cut short ({error})") from None
    return sorted(map(str, missing))


def _write(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> bool:
    if member.isdir():
        path.mkdir(parents=True, exist_ok=True)
        return True
    content = tar.extractfile(member) if member.isfile() or member.islnk() else None
    if content is None:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    path.chmod(member.mode & 0o755 | 0o600)
    return True
