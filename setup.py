"""Adds the dashboard's libraries to the package, which pyproject.toml describes."""

import filecmp
import logging
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
LOCK = "package-lock.json"
LIBRARIES = ROOT / "vmq/api/libraries"
WANTED = {
    "@novnc/novnc": ("core/**/*.js", "vendor/**/*.js", "**/LICENSE*", "AUTHORS"),
    "@xterm/addon-fit": ("lib/addon-fit.mjs", "LICENSE"),
    "@xterm/xterm": ("lib/xterm.mjs", "css/xterm.css", "LICENSE"),
}


def fetch_libraries() -> None:
    """npm checks each package against its hash in the lock, and runs none of their scripts."""
    with TemporaryDirectory() as scratch:
        for name in ("package.json", LOCK):
            shutil.copy(ROOT / name, scratch)
        npm = ("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0")
        subprocess.run(npm, cwd=scratch, check=True)
        shutil.rmtree(LIBRARIES, ignore_errors=True)
        for package, patterns in WANTED.items():
            source = Path(scratch, "node_modules", package)
            for file in (file for pattern in patterns for file in source.glob(pattern)):
                target = LIBRARIES / source.name / file.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
    shutil.copyfile(ROOT / LOCK, LIBRARIES / LOCK)


class BuildWithLibraries(build_py):
    def run(self) -> None:
        try:
            if not ((LIBRARIES / LOCK).exists() and filecmp.cmp(ROOT / LOCK, LIBRARIES / LOCK)):
                fetch_libraries()
        except (OSError, subprocess.CalledProcessError) as error:
            # Only the API serves them, so a client or a hypervisor needs no npm.
            logging.warning("npm failed, so the dashboard has no terminal or screen: %s", error)
        super().run()


setup(cmdclass={"build_py": BuildWithLibraries})
