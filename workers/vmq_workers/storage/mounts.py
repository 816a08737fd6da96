"""Tells whether a folder is mounted, from the kernel's table of mounts and from fstab."""

import re
from pathlib import Path

from vmq_workers.ports import Mounting

_MOUNTS, _FSTAB = Path("/proc/self/mounts"), Path("/etc/fstab")
_SHARED_TYPES = re.compile(
    r"nfs4?|cifs|smb3|ceph|gfs2|ocfs2|lustre|gpfs|beegfs|9p|virtiofs|fuse\.(glusterfs|ceph.*)"
)


def mounting_of(folder: Path, mounts: Path = _MOUNTS, fstab: Path = _FSTAB) -> Mounting:
    folder = folder.resolve()
    mounted = {point: kind for point, kind in _table(mounts, folder).items() if kind != "autofs"}
    if _table(fstab, folder).keys() - mounted.keys():
        return Mounting.UNMOUNTED
    # A local file system further up, such as /var, is there whether or not the share is.
    if folder in mounted or any(map(_SHARED_TYPES.fullmatch, mounted.values())):
        return Mounting.MOUNTED
    return Mounting.PLAIN


def file_system_of(folder: Path, mounts: Path = _MOUNTS) -> str | None:
    """Its type, or None if it is the root's."""
    return next(iter(_table(mounts, folder.resolve()).values()), None)


def _table(file: Path, folder: Path) -> dict[Path, str]:
    """The type of each file system at or above the folder, nearest first, but for the root's."""
    lines = file.read_text(errors="replace").splitlines() if file.exists() else []
    rows = [row for row in map(str.split, lines) if len(row) > 2 and not row[0].startswith("#")]
    types = {Path(point.replace(r"\040", " ")): kind for _, point, kind, *_ in rows}
    return {point: types[point] for point in (folder, *folder.parents[:-1]) if point in types}
