"""A site's own filter, cost and hook, installed as entry points, that note what they are given."""

import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

ENTRY_POINT = "noting"
GROUPS = {"vmq.filters": "keep_all", "vmq.costs": "cost_nothing", "vmq.hooks": "note_facts"}
_SCRIPT = """
import json, os, sys
facts = json.load(sys.stdin)
variables = [name for name in os.environ if name.startswith("VMQ_HOOK_")]
with open(facts["options"]["log"], "a") as log:
    print(json.dumps([facts, variables]), file=log)
"""
HOOK_COMMAND = [sys.executable, "-S", "-c", _SCRIPT]

planner_calls = {}
"""The last arguments of the filter and of the cost, by group."""


def keep_all(hosts, job, /):
    planner_calls["vmq.filters"] = (hosts, job)
    return [True for _ in hosts]


def cost_nothing(hosts, job, /):
    planner_calls["vmq.costs"] = (hosts, job)
    return [0.0 for _ in hosts]


def note_facts(facts, /):
    with Path(facts["options"]["log"]).open("a") as log:
        print(json.dumps([facts, []]), file=log)


@contextmanager
def installed(folder):
    """For this process, and for those that it starts."""
    info = folder / "a_site-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: a-site\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "".join(f"[{group}]\n{ENTRY_POINT} = {__name__}:{name}\n" for group, name in GROUPS.items())
    )
    planner_calls.clear()
    paths = [folder, *filter(None, [os.environ.get("PYTHONPATH")]), Path(__file__).parents[3]]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
        yield
