"""Runs the programs that read a guest's disk, whose content may be made to attack them."""

import os
import shutil
import subprocess
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO

from vmq.model.units import HOUR_S, MIB
from vmq_workers.storage.programs import run

_PACKAGES = {
    **dict.fromkeys(("debugfs", "e2fsck"), "e2fsprogs"),
    **dict.fromkeys(("blkid", "partx", "prlimit"), "util-linux"),
}
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_NOBODY = 65534
_LIMITS = (f"--data={2048 * MIB}", f"--cpu={HOUR_S:.0f}", "--core=0")


def missing_packages() -> list[str]:
    missing = (name for name in _PACKAGES if not shutil.which(name, path=_PATH))
    return sorted({_PACKAGES[name] for name in missing})


class Sandbox:
    """Under a worker that is root, they run as `nobody`, and reach the disk by a descriptor."""

    def __init__(self, disk: IO[bytes], check: Callable[[], None]) -> None:
        self.disk = f"/proc/self/fd/{disk.fileno()}"
        """The path by which the programs open it."""
        self._descriptor = disk.fileno()
        self._check = check
        self._user = {}
        if os.geteuid() == 0:
            os.fchown(disk.fileno(), _NOBODY, _NOBODY)
            self._user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": ()}

    def run(self, *command: str, script: str = "") -> subprocess.CompletedProcess[str]:
        with TemporaryFile("w+") as stdin:
            stdin.write(script)
            stdin.seek(0)
            return run(
                ("prlimit", *_LIMITS, "--", *command),
                self._check,
                stdin=stdin,
                pass_fds=(self._descriptor,),
                cwd="/",
                env={"PATH": _PATH, "LC_ALL": "C"},
                **self._user,
            )
