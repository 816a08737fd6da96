"""Checks the folders of a node: that they have room, are mounted, and are open to QEMU."""

import os
import pwd
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import fromstring

from vmq.doctor.selinux import check_selinux
from vmq.model.errors import VmqError
from vmq.model.views.health import Finding, Level, problem, warning
from vmq.settings.worker import WorkerSettings
from vmq.store.disk_space import check_disk
from vmq_workers.layout import SHARE_MARKER
from vmq_workers.ports import Mounting
from vmq_workers.storage.mounts import file_system_of, mounting_of

_SHARE = "shared dir"
_EXPORT_FOR_ROOT = "export it with no_root_squash, or with anonuid and anongid set to QEMU's"
_QEMU_CONF = Path("/etc/libvirt/qemu.conf")
_SHARED_FOR_LIBVIRT = re.compile(
    r"nfs4?|cifs|ceph|gfs2|ocfs2|gpfs|afs|acfs|fuse\.(glusterfs|quobyte)"
)
"""The file systems that libvirt 9.0's `virFileIsSharedFS` knows."""


@dataclass(frozen=True)
class QemuUser:
    uid: int
    gid: int


def find_qemu_user(uri: str) -> QemuUser | None:
    """None if libvirt is away, or is a session's daemon, whose QEMU runs as the daemon's user."""
    from vmq_workers.virt.connection import Connection

    with suppress(VmqError), closing(Connection(uri)) as connection, connection.use() as conn:
        label = fromstring(conn.getCapabilities()).findtext("host/secmodel[model='dac']/baselabel")
        if ids := re.fullmatch(r"\+(\d+):\+(\d+)", label or ""):
            return QemuUser(int(ids[1]), int(ids[2]))
    return None


def check_worker_folders(settings: WorkerSettings, qemu: QemuUser | None) -> Iterator[Finding]:
    yield from _check_for_qemu("state_dir", settings.state_dir, qemu)
    if settings.shared_storage:
        folder = settings.shared_storage.dir.absolute()
        yield from _check_share(folder, qemu)
        if qemu and settings.migration.libvirt_uri and os.access(folder / SHARE_MARKER, os.F_OK):
            yield from check_migration_on(folder, file_system_of(folder))
    if qemu:
        yield from check_selinux(settings)


def check_folder(setting: str, folder: Path) -> Finding:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        remedy = "make it a folder that belongs to the service's user, and run this as that user"
        if setting == _SHARE:
            remedy += f"; if root may not write there, {_EXPORT_FOR_ROOT}"
        return problem(setting, f"cannot write to {folder}", remedy)
    return check_disk(setting, folder)


def check_migration_on(
    folder: Path, file_system: str | None, qemu_conf: Path = _QEMU_CONF
) -> Iterator[Finding]:
    """As a guest leaves, libvirt gives its disks back to root unless it takes them for shared."""
    if _SHARED_FOR_LIBVIRT.fullmatch(file_system or "") or not os.access(qemu_conf, os.R_OK):
        return
    listed = re.search(
        r"^\s*shared_filesystems\s*=\s*\[(.*?)\]", qemu_conf.read_text(), re.M | re.S
    )
    if not any(map(folder.is_relative_to, re.findall('"(.+?)"', listed[1] if listed else ""))):
        text = f"libvirt may not take {folder} for shared, so migrated guests cannot be saved"
        remedy = f"list it under shared_filesystems in {qemu_conf}, or leave [migration] unset"
        yield warning(_SHARE, text, remedy)


def _check_share(folder: Path, qemu: QemuUser | None) -> Iterator[Finding]:
    marker = folder / SHARE_MARKER
    try:
        is_marked = marker.exists()
    except OSError as error:
        remedy = f"check the share's server; if root is refused, {_EXPORT_FOR_ROOT}"
        yield problem(_SHARE, f"cannot use {folder}: {error.strerror}", remedy)
        return
    if not is_marked:
        if mounting_of(folder) is not Mounting.MOUNTED:
            text = f"nothing is mounted at {folder}, and it has no {SHARE_MARKER}"
            yield problem(_SHARE, text, f"mount the share; if this folder is it, create {marker}")
            return
        remedy = f"if that is the share, create {marker}, as a worker does at its first start"
        yield warning(_SHARE, f"what is mounted at {folder} has no {SHARE_MARKER}", remedy)
    yield from _check_for_qemu(_SHARE, folder, qemu)


def _check_for_qemu(setting: str, folder: Path, qemu: QemuUser | None) -> Iterator[Finding]:
    yield (finding := check_folder(setting, folder))
    # Only root can act as QEMU's user.
    if qemu and os.geteuid() == 0 and finding.level is not Level.PROBLEM and folder.is_dir():
        try:
            yield from _try_a_disk(setting, folder.absolute(), qemu)
        except OSError as error:
            text = f"cannot make a file in {folder}: {error.strerror}"
            yield problem(setting, text, "see that it is mounted for writing, and that root may")


def _try_a_disk(setting: str, folder: Path, qemu: QemuUser) -> Iterator[Finding]:
    """Make a file as the worker would, give it away as libvirt would, and open it as QEMU would."""
    with tempfile.NamedTemporaryFile(prefix=".vmq-doctor-", dir=folder) as file:
        with suppress(OSError):  # libvirt goes on too, and the start fails only in QEMU
            os.fchown(file.fileno(), qemu.uid, qemu.gid)
        opening = subprocess.run(
            ("/bin/sh", "-c", ': >> "$0"', file.name),
            user=qemu.uid,
            group=qemu.gid,
            extra_groups=_groups_of(qemu),
            stderr=subprocess.DEVNULL,
        )
        owner = os.fstat(file.fileno()).st_uid
    if opening.returncode == 0:
        return
    if owner == qemu.uid:
        text = f"QEMU's user ({qemu.uid}) may not pass through {folder}"
        yield problem(setting, text, "chmod o+x it and the folders above it")
    else:
        text = (
            f"root cannot give files in {folder} to QEMU's user ({qemu.uid}), as under root_squash"
        )
        yield problem(setting, text, _EXPORT_FOR_ROOT)


def _groups_of(qemu: QemuUser) -> list[int]:
    with suppress(KeyError):
        return os.getgrouplist(pwd.getpwuid(qemu.uid).pw_name, qemu.gid)
    return []
