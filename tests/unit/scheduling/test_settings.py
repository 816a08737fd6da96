"""The scheduler's settings, and a site's entry points."""

from dataclasses import replace

import pytest

from tests.unit.scheduling.builders import (
    cluster,
    started,
    waiting,
)
from vmq.scheduling.planner import plan
from vmq.settings.loading import BadSettings
from vmq.settings.scheduler import Scheduler


def test_settings_become_the_planners_config():
    config = Scheduler(policy=" FCFS", half_life="1d", pools={"Matlab": 2}).config()
    assert (config.policy, config.half_life_s, config.pools) == ("fcfs", 86400, {"Matlab": 2})


def test_an_installed_filter_is_loaded_by_its_name(tmp_path, monkeypatch):
    (tmp_path / "site_rules.py").write_text(
        "last = lambda hosts, job: [h is hosts[-1] for h in hosts]"
    )
    package = tmp_path / "site_rules-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: site-rules\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[vmq.filters]\nlast = site_rules:last\n")
    monkeypatch.syspath_prepend(tmp_path)
    snapshot = replace(cluster(waiting=[waiting(1)]), config=Scheduler(filters=["last"]).config())
    assert started(plan(snapshot, 0)) == {1: "b"}


def test_an_unknown_cost_is_refused_with_those_that_exist():
    with pytest.raises(BadSettings, match=r"'sprad'.*pack, spread, image"):
        Scheduler(costs={"sprad": 1}).config()
