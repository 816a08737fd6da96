"""How often a control worker that is asked without pause runs a pass."""

import pytest

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.runtime import tasks
from vmq.messaging import rate_limit


@pytest.fixture
def cluster(monkeypatch):
    with MemoryCluster(1, cpus=64, memory="64G", disk="100G") as cluster:
        for module in (tasks, rate_limit):
            monkeypatch.setattr(module, "time", cluster.clock)
        yield cluster


@pytest.mark.parametrize(("is_full", "interval_s"), [(False, 0.2), (True, 0.5)])
def test_passes_that_start_nothing_come_less_often(cluster, is_full, interval_s):
    if is_full:
        cluster.run("filler", cpus=64)
    place, times = tasks._paced(cluster.control.place, lambda: 1), []
    for _ in range(20):
        cluster.submit()
        place()
        times.append(cluster.clock.time())
    assert times[0] == times[5], "the first few wait for nothing"
    assert times[-1] - times[-2] == pytest.approx(interval_s, abs=0.001)


@pytest.mark.parametrize(("length_s", "interval_s"), [(0.01, 0.2), (0.1, 0.8), (0.3, 1), (2, 4)])
def test_so_do_passes_that_take_long(cluster, length_s, interval_s):
    place, times = tasks._paced(lambda: cluster.clock.sleep(length_s), lambda: 1), []
    for _ in range(40):
        place()
        times.append(cluster.clock.time())
    assert times[-1] - times[-2] == pytest.approx(interval_s, abs=0.001)
