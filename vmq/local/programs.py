"""Finds what a local cluster needs from the system."""

import os
import re
import shutil
import subprocess
from importlib.util import find_spec

from vmq.model.errors import Refused

PACKAGES = {
    "libvirtd": "libvirt-daemon",
    "qemu-img": "qemu-utils",
    "qemu-system-x86_64": "qemu-system-x86",
    "redis-server": "redis-server",
}
"""Each program's package on Debian and Ubuntu."""


def search_path() -> str:
    """Debian leaves libvirtd's folder off an ordinary user's path."""
    return f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"


def find_program(name: str) -> str:
    if found := shutil.which(name, path=search_path()):
        return found
    package = PACKAGES[name]
    raise Refused(f"{name} is not installed; on Debian and Ubuntu it is in the package {package}")


def redis_can_confine_hosts() -> bool:
    """Confining hosts takes Redis 7, and Ubuntu 22.04 has 6."""
    banner = subprocess.check_output((find_program("redis-server"), "--version"), text=True)
    return re.search(r" v=[1-6]\.", banner) is None


def require_libvirt() -> None:
    if find_spec("libvirt") is None:
        raise Refused(
            "libvirt-python is not installed; install libvirt-dev, pkg-config and gcc, "
            "then vmq with its extra: pip install 'vmq[worker]'"
        )
