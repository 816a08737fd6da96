"""Finds the system's programs that a local cluster runs."""

import os
import shutil

from vmq.model.errors import Refused


def search_path() -> str:
    """Debian leaves libvirtd's folder off an ordinary user's path."""
    return f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"


def find_program(name: str, package: str) -> str:
    if found := shutil.which(name, path=search_path()):
        return found
    raise Refused(f"{name} is not installed; on Debian and Ubuntu it is in the package {package}")
