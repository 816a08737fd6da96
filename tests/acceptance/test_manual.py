"""The manual's commands work as they stand, and its links lead somewhere."""

import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.lab.cluster import VMQ, Cluster
from vmq.client import Client
from vmq.client.connection import Routes
from vmq.settings.control import ControlSettings
from vmq.settings.loading import setting_names
from vmq.settings.worker import WorkerSettings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path / "home", environment={"VMQ_LIBVIRT__ACCEL": "tcg"}) as cluster:
        cluster.environment["PATH"] = f"{VMQ.parent}:{cluster.environment['PATH']}"
        yield cluster


def run(cluster, *command):
    result = subprocess.run(command, env=cluster.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_readme(cluster):
    """Its first block is `make demo`, which has a test of its own, and `make test`."""
    _, by_hand = blocks("README.md", "sh")
    printed = run(cluster, "sh", "-ec", by_hand)
    assert re.search(r"1 +5 +e +queued.*\n.*2 +6 +f +queued", printed)
    assert "tick " in printed
    assert re.search(r" e +(starting|running) .*\n.* f +(starting|running) ", printed)
    assert cluster.processes() == []


def test_the_quickstart_and_the_clients_example(cluster):
    *steps, stop = blocks("docs/quickstart.md", "sh")
    printed = run(cluster, "sh", "-ec", "".join(steps))
    assert "counter moved from" in printed
    assert cluster.json("show", "class")["state"] == "scheduled"

    example, _ = blocks("docs/api.md", "python")
    assert run(cluster, sys.executable, "-c", example).endswith("is cancelled\n")
    run(cluster, "sh", "-ec", stop)
    assert cluster.processes() == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_method_of_the_client_is_listed():
    page = (ROOT / "docs/api.md").read_text()
    with Client("http://127.0.0.1", "token") as client:
        members = inspect.getmembers(client, lambda each: isinstance(each, Routes))
    groups = {name: type(each) for name, each in members}
    for name, group in groups.items():
        methods = ", ".join(f"`{method}`" for method in vars(group) if method[0] != "_")
        assert f"| `{name}` | {methods} |" in page


@pytest.mark.parametrize(
    ("name", "kind"), [("control", ControlSettings), ("worker", WorkerSettings)]
)
def test_the_example_settings_load_and_name_every_setting(name, kind):
    path = ROOT / "config" / f"{name}.toml"
    kind.load(path)
    shown = tomllib.loads(
        re.sub(r"^# (?=\w+ = |\[+[\w.]+\]+$)", "", path.read_text(), flags=re.MULTILINE)
    )
    keys = {
        *shown,
        *(f"{a}.{b}" for a, table in shown.items() if isinstance(table, dict) for b in table),
    }
    assert set(setting_names(kind)) <= keys
