"""The code of the first release, taken from git's history, and a `vmq` command that runs it."""

import shlex
import subprocess
import sys
from pathlib import Path

COMMIT = "ef4706904496cf2b16780fafc42bb16576dc7e86"
_REPOSITORY = Path(__file__).parents[2]


def install_release(folder):
    """Return the command. The services that it starts run the released code too."""
    archive = subprocess.run(
        ["git", "-C", _REPOSITORY, "archive", COMMIT, "vmq", "workers"], capture_output=True
    )
    assert archive.returncode == 0, (
        f"this test needs the released commit {COMMIT[:7]} ({archive.stderr.decode().strip()}); "
        "run it in a git clone, after `git fetch --unshallow` if the clone is shallow"
    )
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    search_path = f"PYTHONPATH={folder}:{folder / 'workers'}"
    python = ["env", search_path, sys.executable, "-P"]
    subprocess.run([*python, "-m", "compileall", "-q", folder], check=True)

    where = "import vmq, vmq_workers; print(vmq.__file__); print(vmq_workers.__file__)"
    found = subprocess.check_output([*python, "-c", where], text=True).splitlines()
    assert all(Path(path).is_relative_to(folder) for path in found), f"it would run {found}"

    program = folder / "released-vmq"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(python)} -m vmq.cli "$@"\n')
    program.chmod(0o755)
    return program
