"""Checks that SELinux lets QEMU reach a worker's disks, and virtlogd write its guests' output."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from vmq.model.views.health import Finding, ok, problem, warning
from vmq.settings.worker import WorkerSettings
from vmq_workers.layout import SHARE_MARKER, Layout

_SELINUXFS = Path("/sys/fs/selinux")
_DISKS, _LOGS = "virt_image_t", "virt_log_t"
_GOOD_FOR_BOTH = ("virt_var_lib_t", "svirt_image_t")
_BOOLEANS = {"nfs_t": "virt_use_nfs", "cifs_t": "virt_use_samba", "fusefs_t": "virt_use_fusefs"}
"""All files of such a file system have one type, which a boolean opens to guests."""


def check_selinux(settings: WorkerSettings, selinuxfs: Path = _SELINUXFS) -> Iterator[Finding]:
    if not (selinuxfs / "enforce").exists():
        return
    # Of two rules that match a file, semanage lets the later win. So the output comes last.
    wanted = {settings.state_dir: _DISKS}
    if (shared := settings.shared_storage) and os.access(shared.dir / SHARE_MARKER, os.F_OK):
        wanted[shared.dir] = _DISKS  # but not its bare mount point
    wanted[Layout(settings).output] = _LOGS
    faults = [
        fault
        for folder, kind in wanted.items()
        if (fault := _fault(folder.resolve(), kind, selinuxfs))
    ]
    for text, remedy in faults:
        if _is_on(selinuxfs / "enforce"):
            yield problem("selinux", text, remedy)
        else:
            yield warning("selinux", f"{text}, which will matter once it enforces", remedy)
    if not faults:
        yield ok("selinux", "the folders of disks and of output have libvirt's labels")


def _fault(folder: Path, wanted: str, selinuxfs: Path) -> tuple[str, str] | None:
    """What is wrong, and the command that mends it."""
    found = _type_of(folder)
    if found in (wanted, *_GOOD_FOR_BOTH) or (wanted, found) == (_DISKS, "cephfs_t"):
        return None
    if wanted == _DISKS and (boolean := _BOOLEANS.get(found)):
        if _is_on(selinuxfs / "booleans" / boolean):
            return None
        return f"{boolean} is off, so guests may not use {folder}", f"setsebool -P {boolean} on"
    path, pattern = shlex.quote(str(folder)), shlex.quote(f"{folder}(/.*)?")
    rule = f"semanage fcontext -a -t {wanted} {pattern}"
    remedy = f"mkdir -p {path}; {rule}; restorecon -R {path}"
    return f"{folder} is {found}, and libvirt needs {wanted}", remedy


def _type_of(folder: Path) -> str:
    """A folder that is yet to be made will have the type of its parent."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        return os.getxattr(existing, "security.selinux").decode().split(":")[2]
    except OSError:
        return "unlabeled_t"


def _is_on(file: Path) -> bool:
    return file.exists() and file.read_text().startswith("1")
