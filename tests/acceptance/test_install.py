"""vmq, installed outside the checkout."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.lab.cluster import Cluster
from tests.lab.programs import run

CHECKOUT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
NPM_FILES = ("package.json", "package-lock.json")


def copy_source(folder):
    ignored = shutil.ignore_patterns("__pycache__", "*.egg-info", "libraries")
    for name in ("vmq", "workers", "plugins"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=ignored)
    for name in ("pyproject.toml", "setup.py", "README.md", ".gitignore", *NPM_FILES):
        shutil.copy(CHECKOUT / name, folder)


def wheel(source):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", source.parent, source)
    return next(source.parent.glob("vmq-*.whl"))


def git_url(source):
    git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Everything")
    return f"git+{source.as_uri()}"


def install(requirement, venv):
    """The dependencies are borrowed, to save minutes. The slow demo test installs them afresh."""
    python = venv / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(*PIP, "--python", python, "install", "--no-deps", requirement)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    script = "import vmq, vmq_workers; print(vmq.__file__); print(vmq_workers.__file__)"
    for found in run(python, "-P", "-c", script).splitlines():
        assert Path(found).is_relative_to(packages)
    assert (packages / "snakemake_executor_plugin_vmq/executor.py").exists()
    for name in ("xterm/lib/xterm.mjs", "xterm/LICENSE", "novnc/core/rfb.js", "novnc/LICENSE.txt"):
        assert (packages / "vmq/api/libraries" / name).exists()


@pytest.mark.slow
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_vmq_runs_a_guest(tmp_path, monkeypatch, package):
    monkeypatch.chdir(tmp_path)
    copy_source(tmp_path / "source")
    install(package(tmp_path / "source"), tmp_path / "venv")
    shutil.rmtree(tmp_path / "source")
    with Cluster(tmp_path / "home", program=tmp_path / "venv/bin/vmq") as cluster:
        cluster.up()
        job = cluster.json("submit", "--image", "tick", "--wait")
        assert cluster.wait_for_more_counts(job["id"])[0] == 0
