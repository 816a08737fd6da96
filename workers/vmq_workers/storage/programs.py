"""Runs a program to its end, unless the order that it works for is overtaken."""

import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from vmq.model.errors import VmqError

_CHECK_EVERY_S = 0.2


def path_of(file: IO[bytes]) -> str:
    """By which a program can open a file that has no name, and so goes with a killed worker."""
    return f"/proc/{os.getpid()}/fd/{file.fileno()}"


def run(
    command: Sequence[str | Path], check: Callable[[], None], **options: Any
) -> subprocess.CompletedProcess[str]:
    """`check` is called meanwhile, and may raise to give up. `options` are those of `Popen`."""
    options = {"stdin": subprocess.DEVNULL, "errors": "replace", **options}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, **options) as process:
        try:
            while process.returncode is None:
                check()
                with suppress(subprocess.TimeoutExpired):
                    output, error_text = process.communicate(timeout=_CHECK_EVERY_S)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.returncode, output, error_text)


def output_of(command: Sequence[str | Path], check: Callable[[], None]) -> str:
    ended = run(command, check)
    if ended.returncode:
        raise VmqError(ended.stderr.strip() or f"{command[0]} ended with status {ended.returncode}")
    return ended.stdout
