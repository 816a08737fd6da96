"""`make demo`, and how it finds out what to install."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.lab.cluster import VMQ
from tests.lab.programs import run

CHECKOUT = Path(__file__).parents[2]


def check_demo(command, scratch, **variables):
    output = run(*command, env=os.environ | {"TMPDIR": str(scratch)} | variables)
    assert re.search(r"1 +5 +five +queued.*\n +2 +6 +six +queued", output)
    assert re.search(r"five +running.*\n +6 +six +running", output)
    assert output.count("tick 00000002") == 3
    assert output.endswith("vmq is down\n")
    folders = [process.info["cwd"] or "" for process in psutil.process_iter(["cwd"])]
    assert not any(folder.startswith(str(scratch)) for folder in folders)
    assert list(scratch.iterdir()) == []


@pytest.mark.slow
def test_the_demo_shows_guests_queue_start_and_print_and_leaves_nothing(tmp_path):
    check_demo([CHECKOUT / "scripts/demo.sh"], tmp_path, PATH=f"{VMQ.parent}:{os.environ['PATH']}")


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_make_demo_works_in_a_fresh_clone(tmp_path):
    run("git", "clone", CHECKOUT, tmp_path / "clone")
    (tmp_path / "scratch").mkdir()
    command = ["make", "--no-print-directory", "-C", tmp_path / "clone", "demo", "VENV=.venv"]
    check_demo(command, tmp_path / "scratch")


def test_on_a_system_without_apt_the_packages_are_named(tmp_path):
    for name in ("awk", "dirname", "echo", "tr", "xargs"):
        (tmp_path / name).symlink_to(shutil.which(name))
    script = CHECKOUT / "scripts/install-system-packages.sh"
    output = subprocess.check_output([script, "run"], env={"PATH": str(tmp_path)}, text=True)
    assert {"libvirt-daemon", "qemu-system-x86", "redis-server"} <= set(output.split())
    assert "postgresql" not in output
