"""Whether the disk under a folder has room."""

import shutil
from pathlib import Path

from vmq.model.units import MIB, format_size
from vmq.model.views.health import Finding, ok, problem, warning

_MIN_MIB = 256
_AMPLE_MIB = 2048


def check_disk(check: str, folder: Path) -> Finding:
    """The folder need not have been made yet."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free_mib = shutil.disk_usage(existing).free // MIB
    text = f"{format_size(free_mib)} is free for {folder}"
    if free_mib >= _AMPLE_MIB:
        return ok(check, text)
    finding = problem if free_mib < _MIN_MIB else warning
    return finding(check, f"only {text}", "free some with `vmq image remove` or `vmq destroy`")
