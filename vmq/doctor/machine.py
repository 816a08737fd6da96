"""What any machine that runs a part of vmq needs."""

import os
import shutil
import stat
from importlib.util import find_spec
from pathlib import Path

from vmq.local.programs import PACKAGES, search_path
from vmq.local.short_path import KVM_DEVICE, is_root
from vmq.model.views.health import Finding, ok, problem, warning


def check_programs(*names: str) -> Finding:
    if missing := [name for name in names if not shutil.which(name, path=search_path())]:
        packages = " ".join(PACKAGES[name] for name in missing)
        remedy = f"on Debian and Ubuntu: apt install {packages}"
        return problem("programs", f"not installed: {', '.join(missing)}", remedy)
    return ok("programs", f"installed: {', '.join(names)}")


def check_binding() -> Finding:
    if find_spec("libvirt"):
        return ok("libvirt", "libvirt-python is installed")
    remedy = "install libvirt-dev, pkg-config and gcc, then: pip install 'vmq[worker]'"
    return problem("libvirt", "libvirt-python is not installed", remedy)


def check_kvm(accel: str, device: Path = KVM_DEVICE) -> Finding:
    if accel == "tcg":
        return ok("kvm", "it is not needed, since accel is tcg")
    if device.exists() and _daemon_may_open(device):
        return ok("kvm", f"{device} can be used")
    if device.exists():
        cause = f"the user that runs libvirtd may not open {device}"
        remedy = "give it the group kvm and mode 660; unless you are root, join that group"
    else:
        cause = f"there is no {device}"
        remedy = "turn virtualization on in the firmware or, in a VM, nested virtualization"
    if accel == "kvm":
        return problem("kvm", f"{cause}, and accel is kvm", remedy)
    return warning("kvm", f"{cause}, so guests are emulated, and slow", remedy)


def _daemon_may_open(device: Path) -> bool:
    """Under root, the daemons of `vmq up` run as `nobody`, in the device's group if not root's."""
    if not is_root():
        return os.access(device, os.R_OK | os.W_OK)
    status = device.stat()
    needed = stat.S_IWGRP if status.st_gid else stat.S_IWOTH
    return bool(status.st_mode & needed)


def check_secrets(*files: Path | None) -> Finding:
    existing = [file for file in files if file and file.exists()]
    if exposed := " ".join(str(file) for file in existing if file.stat().st_mode & 0o077):
        return problem("secrets", f"open to other users: {exposed}", f"chmod 600 {exposed}")
    return ok("secrets", "no file that holds one is open to other users")
