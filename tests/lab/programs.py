"""Running the system's programs, for the lab."""

import os
import subprocess

AS_ROOT = () if os.geteuid() == 0 else ("sudo", "--non-interactive")
"""The start of a command that needs root."""

PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
"""Debian leaves the administrator's programs off an ordinary user's path."""


def run(*command, **options):
    """Return what the command printed; if it fails, so does the test, with the command's output."""
    options = {"env": os.environ | {"PATH": PATH}, "text": True} | options
    result = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert result.returncode == 0, f"{result.args} failed:\n{result.stdout[-2000:]}{result.stderr}"
    return result.stdout
