"""Runs the decompressors and qemu-img on a user's file, within limits on time, size and memory."""

import errno
import math
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from vmq.model.errors import Refused, TooLarge
from vmq.model.units import MIB, format_size, format_span
from vmq.model.views.health import Finding, ok, warning
from vmq.store.disk_images.signatures import Compression

_PACKAGES = {
    "qemu-img": "qemu-utils",
    "xz": "xz-utils",
    "gzip": "gzip",
    "zstd": "zstd",
    "prlimit": "util-linux",
}
"""Each program's package on Debian and Ubuntu."""
_MAX_MEMORY_MIB = 3072
_OPTIONS = {
    Compression.XZ: ("--threads=1",),
    Compression.ZSTD: ("--long=31",),  # or it refuses a window of over 128 MiB
}
_WARNING_STATUS = 2
"""From gzip, as for the signature that some vendors append. The data is whole."""


@dataclass(frozen=True)
class Budget:
    """What one image may take, in all of its steps together."""

    max_mib: int
    max_s: float
    started_at: float = field(default_factory=time.monotonic)

    @property
    def left_s(self) -> float:
        return max(self.started_at + self.max_s - time.monotonic(), 0)


def check_programs() -> Finding:
    if missing := [name for name in _PACKAGES if not shutil.which(name)]:
        text = f"packed, VMDK, VHDX or VDI images may be refused for lack of {', '.join(missing)}"
        return warning("image tools", text, _how_to_install(missing))
    return ok("image tools", f"installed: {', '.join(_PACKAGES)}")


def _how_to_install(names: Sequence[str]) -> str:
    packages = " ".join(_PACKAGES[name] for name in names)
    return f"on the control node, with Debian or Ubuntu: apt install {packages}"


def unpack(path: Path, kind: Compression, budget: Budget) -> Generator[bytes, None, None]:
    """The blocks of the unpacked file. Closing the generator ends the program."""
    command = (kind, "--decompress", "--stdout", *_OPTIONS.get(kind, ()))
    size_bytes = 0
    with path.open("rb") as packed, running(command, f"{kind} data", budget, packed) as output:
        while block := output.read(MIB):
            size_bytes += len(block)
            if size_bytes > budget.max_mib * MIB:
                raise _too_large(budget)
            yield block


@contextmanager
def running(
    command: Sequence[str], what: str, budget: Budget, stdin: IO[bytes] | None = None
) -> Iterator[IO[bytes]]:
    """The program's output. If the program fails, the file, which is `what`, is refused."""
    if missing := [name for name in (command[0], "prlimit") if not shutil.which(name)]:
        raise Refused(f"it is {what}, which needs {missing[0]}; {_how_to_install(missing)}")
    limits = (
        f"--data={_MAX_MEMORY_MIB * MIB}",
        f"--fsize={budget.max_mib * MIB}",
        f"--cpu={math.ceil(budget.max_s)}",  # which still holds if the API dies
        "--core=0",
    )
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            ("prlimit", *limits, "--", *command),
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
        ) as process,
    ):
        assert process.stdout
        timer = threading.Timer(budget.left_s, process.kill)
        timer.start()
        try:
            yield process.stdout
            process.wait()
        finally:
            timer.cancel()
            process.kill()
        if process.returncode and (command[0], process.returncode) != ("gzip", _WARNING_STATUS):
            errors.seek(0)
            raise _failure(process.returncode, errors.readline(1000), what, budget)


def _failure(status: int, error: bytes, what: str, budget: Budget) -> Exception:
    # A line is like "qemu-img: Could not open 'PATH': CAUSE", and the path is not the user's.
    cause = re.sub(r"'json:.*'|'/.*?'", "it", error.decode(errors="replace"))
    cause = cause.rpartition(": ")[2].strip().rstrip(".") or f"status {status}"
    if not budget.left_s:
        return TooLarge(
            f"unpacking and converting it takes longer than the limit of "
            f"{format_span(budget.max_s)}; add it as a plain qcow2"
        )
    if status == -signal.SIGXFSZ or cause == os.strerror(errno.EFBIG):
        return _too_large(budget)
    for number in (errno.ENOSPC, errno.EDQUOT):
        if cause == os.strerror(number):
            return OSError(number, cause)
    return Refused(f"it is {what} that is cut short or damaged ({cause}); download it again")


def _too_large(budget: Budget) -> TooLarge:
    limit = format_size(budget.max_mib)
    return TooLarge(f"unpacked or converted, it is larger than the limit of {limit}")
