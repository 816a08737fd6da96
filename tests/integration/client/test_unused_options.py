"""No option is dropped without a word."""

import os
from contextlib import suppress

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.cli.main import run


def test_a_detached_run_refuses_a_folder_for_results_and_submits_nothing(cluster, capsys):
    line = "run --image debian --detach --fetch report --into back -- make"
    assert run(line.split()) == 2
    assert "give --into to `vmq wait`" in capsys.readouterr().err
    assert cluster.client().jobs.list(ended=True) == []


@pytest.mark.parametrize(
    ("line", "option", "warning"),
    [
        ("run --image debian --dry-run {} -- make", "--into back", "--into has no effect without"),
        ("run --image debian --dry-run --zone any {} -- make", "--send .", "--send has no effect"),
        ("wait ended {}", "--into back", "--into has no effect on job 1"),
        ("ssh {} root@web", "-l debian", "--login has no effect with USER@VM"),
        ("ssh --stdio {} ended", "-i key", "--identity has no effect with --stdio"),
        ("ssh --stdio ended {}", "uname", "[COMMAND] has no effect with --stdio"),
        ("host set a --label rack=1 {}", "--unlabel rack", "--unlabel rack has no effect"),
        ("simulate jobs.csv --policy fcfs {}", "--bookings 2", "--bookings has no effect"),
        ("up --driver test {}", "--accel kvm", "--accel has no effect with the test driver"),
        ("login {url} {}", "--ca-file vmq.db", "--ca-file has no effect without https"),
    ],
)
def test_an_option_that_can_have_no_effect_is_named(
    cluster, capsys, monkeypatch, line, option, warning
):
    def errors_of(option):
        with suppress(SystemExit):
            run(line.format(option, url=cluster.url).split())
        return capsys.readouterr().err

    monkeypatch.setattr(os, "execvp", lambda *_: None)
    monkeypatch.setattr("vmq.local.up.run_in_foreground", lambda *_: None)
    monkeypatch.setattr("vmq.cli.login._ask_for_token", lambda: "")
    cluster.run("ended")
    cluster.power_off("ended")
    cluster.run("web")
    assert warning in errors_of(option)
    assert "no effect" not in errors_of("")


def test_a_zone_without_https_has_no_use_for_a_ca(cluster, tmp_path, capsys):
    (folder := tmp_path / "east").mkdir()
    with ServedCluster(folder) as east:
        with east.plane.write() as tx:
            tx.cluster.id = "east"
        token = east.add_user("parent", "default")
        for line in (f"zone add east {east.url} --token {token}", "zone set east"):
            assert run([*line.split(), "--ca-file=/ca.pem"]) == 0
            assert capsys.readouterr().err == "vmq: --ca-file has no effect without https\n"
