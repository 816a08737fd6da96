"""Makes a dataset's file system: SquashFS, which a stock Linux guest mounts with nothing added."""

import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vmq.model.errors import Refused
from vmq.model.views.health import Finding, ok, warning

_PROGRAM = "mksquashfs"
_REMEDY = "on the control node, with Debian or Ubuntu: apt install squashfs-tools"
_TIME = "946684800"
"""Every file is from the year 2000, so that the same files always give the same bytes."""
_OPTIONS = (
    *("-tar", "-noappend", "-exit-on-error", "-quiet", "-no-progress", "-no-xattrs"),
    *("-all-root", "-root-mode", "755", "-all-time", _TIME, "-mkfs-time", _TIME),
    *("-noD", "-noF"),  # files are not compressed, so that reading them takes no CPU
    *("-processors", "1", "-mem", "128M"),
)


def check_program() -> Finding:
    if shutil.which(_PROGRAM):
        return ok("datasets", f"installed: {_PROGRAM}")
    return warning("datasets", f"none can be added for lack of {_PROGRAM}", _REMEDY)


def require_program() -> None:
    if not shutil.which(_PROGRAM):
        raise Refused(f"datasets need {_PROGRAM}; {_REMEDY}")


def write(path: Path, tar: Iterable[bytes]) -> None:
    """`tar` is one that `archives` has written. Its files are never unpacked."""
    with (
        tempfile.TemporaryFile() as messages,
        subprocess.Popen(
            (_PROGRAM, "-", path.absolute(), *_OPTIONS),
            stdin=subprocess.PIPE,
            stdout=messages,
            stderr=messages,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
        ) as process,
    ):
        assert process.stdin
        try:
            with suppress(BrokenPipeError):
                process.stdin.writelines(tar)
            process.communicate()
        finally:
            process.kill()
            with suppress(BrokenPipeError):  # which would hide why the tar was given up
                process.stdin.close()
        if process.returncode:
            messages.seek(0)
            raise _failure(messages.read(1000).decode(errors="replace"), process.returncode)


def _failure(messages: str, status: int) -> Exception:
    for number in (errno.ENOSPC, errno.EDQUOT):
        if f"because {os.strerror(number)}" in messages:
            return OSError(number, os.strerror(number))
    cause = messages.strip().partition("\n")[0][:200] or f"status {status}"
    return Refused(f"{_PROGRAM}, which must be 4.5 or later, failed: {cause}")
