"""Whether the disk under a folder has room. The folder need not have been made yet."""

import os
import shutil
from pathlib import Path

from vmq.model.units import MIB, format_size
from vmq.model.views.health import Finding, ok, problem, warning

_MIN_MIB = 256
_AMPLE_MIB = 2048
_FREE_SOME = "free some with `vmq image remove` or `vmq destroy`"


def check_disk(check: str, folder: Path, remedy: str = _FREE_SOME) -> Finding:
    free_mib = _free_mib(folder)
    text = f"{format_size(free_mib)} is free for {folder}"
    if _is_out_of_inodes(folder):
        text = f"{name_disk(folder)} has no inodes left for {folder}"
        return problem(check, text, "delete files there")
    if free_mib >= _AMPLE_MIB:
        return ok(check, text)
    finding = problem if free_mib < _MIN_MIB else warning
    return finding(check, f"only {text}, on {name_disk(folder)}", remedy)


def is_full(folder: Path) -> bool:
    return _free_mib(folder) == 0 or _is_out_of_inodes(folder)


def name_disk(folder: Path) -> str:
    path = folder.resolve()
    return f"the disk mounted at {next(filter(os.path.ismount, (path, *path.parents)))}"


def _free_mib(folder: Path) -> int:
    return shutil.disk_usage(_nearest_existing(folder)).free // MIB


def _is_out_of_inodes(folder: Path) -> bool:
    """A file system that makes inodes as it needs them, such as Btrfs, reports a total of 0."""
    status = os.statvfs(_nearest_existing(folder))
    return status.f_files > 0 and status.f_favail == 0


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.absolute().parents) if path.exists())
