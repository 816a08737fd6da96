import pytest

from tests.lab.memory_cluster import MemoryCluster


@pytest.fixture
def cluster():
    """Two hosts, a and b, with room for four guests each."""
    with MemoryCluster(2) as cluster:
        cluster.add_image("small")
        yield cluster


@pytest.fixture
def shared_cluster():
    with MemoryCluster(2, shared=True) as cluster:
        yield cluster
