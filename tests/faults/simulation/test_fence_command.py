"""vmq fences a silent host by itself, with the site's command."""

import pytest

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.hosts import fencing
from vmq.control.hosts.fencing import fence_overdue
from vmq.control.runtime.task_monitor import TaskFailed


@pytest.fixture
def calls(tmp_path):
    (path := tmp_path / "calls").touch()
    return path


def cluster_with_a_dead_host(calls, status=0):
    command = ("sh", "-c", f'echo "$VMQ_HOOK_HOST" >> "$0"; exit {status}', str(calls))
    hooks = {"fence": {"command": command}, "fence_after": "5m"}
    cluster = MemoryCluster(2, settings={"hooks": hooks})
    cluster.drain("b")
    cluster.run("web", requeue=True)
    cluster.undrain("b")
    cluster.tick()
    cluster.hosts["a"].cut_power()
    return cluster


def pass_minutes(cluster, minutes):
    """Return the failures of tasks."""
    failures = []
    for _ in range(3 * minutes):
        try:
            cluster.advance(20, step_s=20)
        except TaskFailed as failure:
            failures.append(str(failure))
    cluster.deliver()
    return failures


def test_a_host_is_powered_off_once_it_has_been_silent_for_long_enough(calls):
    with cluster_with_a_dead_host(calls) as cluster:
        assert pass_minutes(cluster, 4) == []
        assert (calls.read_text(), cluster.state("web")) == ("", "unknown")

        assert pass_minutes(cluster, 10) == []
        assert (calls.read_text(), cluster.host("a").state) == ("a\n", "fenced")
        assert cluster.running_on("web") == ["b"]


def test_a_command_that_fails_frees_no_job_and_is_run_again_after_as_long(calls):
    with cluster_with_a_dead_host(calls, status=1) as cluster:
        failure = "task fence_silent_hosts failed: host a is not fenced: hook sh failed: status 1"
        assert pass_minutes(cluster, 11) == [failure, failure]
        assert (calls.read_text(), cluster.host("a").state) == ("a\na\n", "down")
        assert "could not be fenced: hook sh failed" in cluster.host("a").reason
        assert (cluster.state("web"), cluster.running_on("web")) == ("unknown", [])


def test_silence_while_the_control_plane_was_away_gets_no_host_powered_off(calls):
    with cluster_with_a_dead_host(calls) as cluster:
        assert pass_minutes(cluster, 2) == []
        cluster.clock.now += 3600
        fence_overdue(cluster.plane)  # it may come before the first tick
        assert pass_minutes(cluster, 4) == []
        assert calls.read_text() == ""


def test_no_host_is_powered_off_during_a_recovery(calls):
    with cluster_with_a_dead_host(calls) as cluster:
        cluster.restore(cluster.backup())
        assert pass_minutes(cluster, 10) == []
        assert calls.read_text() == ""


def test_two_control_workers_power_a_host_off_once(calls, monkeypatch):
    power_off = fencing.power_off

    def let_the_other_come_between(*arguments):
        monkeypatch.undo()
        fence_overdue(cluster.plane)
        power_off(*arguments)

    with cluster_with_a_dead_host(calls) as cluster:
        monkeypatch.setattr(fencing, "power_off", let_the_other_come_between)
        assert pass_minutes(cluster, 7) == []
        assert calls.read_text() == "a\n"
