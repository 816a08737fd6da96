"""What `vmq doctor` says of a worker's folders: the share, QEMU's way to them, and SELinux."""

import ctypes
import os
import re
import shlex
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.fakes.host import host_settings
from vmq.doctor.selinux import check_selinux
from vmq.doctor.storage import QemuUser, check_migration_on, check_worker_folders
from vmq.model.views.health import Level
from vmq_workers.layout import SHARE_MARKER

QEMU, NOBODY = QemuUser(64055, 64055), 65534
GUIDE = Path(__file__).parents[3] / "docs/deployment.md"

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root's doctor acts as QEMU's user")


@pytest.fixture
def site():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        site = Path(name).resolve()
        for folder in (site, site / "state", site / "share"):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o711)
        (site / "share" / SHARE_MARKER).touch()
        yield site


def settings_of(site):
    shared = {"name": "nas", "dir": site / "share"}
    return host_settings("a", state_dir=site / "state", shared_storage=shared)


def faults(findings):
    return [
        f"{each.level}: {each.text}; {each.remedy}"
        for each in findings
        if each.level is not Level.OK and " is free for " not in each.text
    ]


@contextmanager
def squashed_to(uid):
    """An NFS server squashes root in the same way: its thread uses files as another user."""
    libc = ctypes.CDLL(None)
    libc.setfsgid(uid), libc.setfsuid(uid)
    try:
        yield
    finally:
        libc.setfsuid(0), libc.setfsgid(0)


def test_good_folders_have_no_fault_and_are_left_as_they_were(site):
    before = sorted(site.rglob("*"))
    assert faults(check_worker_folders(settings_of(site), QEMU)) == []
    assert sorted(site.rglob("*")) == before


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_share_that_is_not_mounted(site, has_folder):
    (site / "share" / SHARE_MARKER).unlink()
    if not has_folder:
        (site / "share").rmdir()
    (fault,) = faults(check_worker_folders(settings_of(site), QEMU))
    assert fault.startswith(f"problem: nothing is mounted at {site}/share")


@as_root
@pytest.mark.parametrize("closed", ["state", "share"])
def test_a_folder_that_qemu_may_not_pass_through(site, closed):
    (site / closed).chmod(0o700)
    (fault,) = faults(check_worker_folders(settings_of(site), QEMU))
    assert f"may not pass through {site / closed}; chmod o+x" in fault


@as_root
@pytest.mark.parametrize(
    ("anonuid", "owner", "mode", "expected"),
    [
        (NOBODY, NOBODY, 0o711, "as under root_squash; export it with no_root_squash"),
        (NOBODY, 0, 0o755, "cannot make a file in"),
        (NOBODY, 0, 0o700, "Permission denied; check the share's server"),
        (QEMU.uid, QEMU.uid, 0o711, None),
    ],
)
def test_a_share_that_squashes_root(site, anonuid, owner, mode, expected):
    os.chown(site / "share", owner, owner)
    (site / "share").chmod(mode)
    settings = settings_of(site)
    with squashed_to(anonuid):
        findings = list(check_worker_folders(settings, QEMU))
    found = faults(each for each in findings if each.check == "shared dir")
    assert [expected in fault for fault in found] == ([True] if expected else [])


@pytest.mark.parametrize(
    ("file_system", "conf", "warns"),
    [
        ("nfs4", "", False),
        ("lustre", '#shared_filesystems = [ "/mnt/vmq" ]', True),
        (None, 'shared_filesystems = [ "/mnt/v" ]', True),
        ("lustre", 'shared_filesystems = [\n  "/srv",\n  "/mnt"\n]', False),
    ],
)
def test_a_share_that_libvirt_takes_for_local(tmp_path, file_system, conf, warns):
    (path := tmp_path / "qemu.conf").write_text(conf)
    assert len(list(check_migration_on(Path("/mnt/vmq"), file_system, path))) == warns


class Selinux:
    """The files of selinuxfs, and the labels that rules of `semanage fcontext` would give."""

    def __init__(self, site):
        self.site, self.root, self.rules = site, site / "selinuxfs", [("var_lib_t", ".*")]
        (self.root / "booleans").mkdir(parents=True)
        (self.root / "enforce").write_text("1")

    def follow(self, commands):
        for command in re.split("[;\n]", commands):
            match shlex.split(command):
                case ["semanage", "fcontext", "-a", "-t", kind, pattern]:
                    self.rules.append((kind, pattern))
                case ["setsebool", "-P", name, "on"]:
                    (self.root / "booleans" / name).write_text("1 1")
                case ["mkdir", "-p", folder]:
                    Path(folder).mkdir(parents=True, exist_ok=True)

    def getxattr(self, path, name):
        assert name == "security.selinux"
        kinds = [kind for kind, pattern in self.rules if re.fullmatch(pattern, str(path))]
        return f"system_u:object_r:{kinds[-1]}:s0\0".encode()

    def check(self):
        return list(check_selinux(settings_of(self.site), self.root))


@pytest.fixture
def selinux(site, monkeypatch):
    monkeypatch.setattr(os, "getxattr", (selinux := Selinux(site)).getxattr)
    return selinux


@pytest.mark.parametrize("share", ["mnt_t", "nfs_t", "cifs_t", "fusefs_t"])
@pytest.mark.parametrize(("enforce", "level"), [("1", Level.PROBLEM), ("0", Level.WARNING)])
def test_each_wrong_label_is_found_and_its_remedy_mends_it(selinux, site, share, enforce, level):
    (selinux.root / "enforce").write_text(enforce)
    selinux.rules.append((share, f"{site}/share"))
    findings = selinux.check()
    assert [each.level for each in findings] == [level] * 3
    for each in findings:
        selinux.follow(each.remedy)
    assert [each.level for each in selinux.check()] == [Level.OK]


def test_the_guides_labels_are_those_that_are_checked(selinux, site):
    selinux.rules.append(("nfs_t", f"{site}/share"))
    block = GUIDE.read_text().partition("\n## SELinux\n")[2].split("```")[1]
    selinux.follow(block.replace("/var/lib/vmq-worker", f"{site}/state"))
    (finding,) = selinux.check()
    assert finding.remedy == "setsebool -P virt_use_nfs on"


def test_nothing_is_said_of_selinux_where_it_is_off(selinux):
    (selinux.root / "enforce").unlink()
    assert selinux.check() == []
