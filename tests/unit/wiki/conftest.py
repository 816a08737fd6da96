import pytest

from tests.lab.maui import KEY, Maui
from tests.lab.memory_cluster import MemoryCluster
from vmq.model.units import to_datetime
from vmq.wiki.bridge import Bridge
from vmq.wiki.framing import HEADER_BYTES


@pytest.fixture
def wiki_settings():
    return {}


@pytest.fixture
def cluster(wiki_settings):
    """Hosts a and b, each with room for two VMs."""
    with MemoryCluster(2, settings={"wiki": {"key": KEY, **wiki_settings}}, cpus=2) as cluster:
        yield cluster


@pytest.fixture
def start_bridge(cluster):
    """Start the bridge anew, and return Maui's end of it."""

    def start_bridge():
        bridge = Bridge(cluster.plane)
        return Maui(
            lambda frame: bridge.answer(frame[HEADER_BYTES:]),
            lambda: to_datetime(cluster.clock.now),
        )

    return start_bridge


@pytest.fixture
def maui(start_bridge):
    return start_bridge()


@pytest.fixture
def run(cluster, maui):
    """Submit a job, have Maui start it on the hosts given, and see it running."""

    def run(name, *hosts, **fields):
        job = cluster.submit(name, count=len(hosts), **fields)
        assert maui.start(job, *hosts) == "SC=0 RESPONSE=ok"
        cluster.deliver()
        assert cluster.state(name) == "running"
        return job

    return run
