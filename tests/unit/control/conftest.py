from contextlib import ExitStack

import pytest

from tests.lab.memory_cluster import MemoryCluster


@pytest.fixture
def make_cluster():
    with ExitStack() as stack:
        yield lambda *hosts, **options: stack.enter_context(MemoryCluster(*hosts, **options))


@pytest.fixture
def cluster(make_cluster):
    """Two hosts, a and b, each with room for two guests of `tick`."""
    return make_cluster(2, memory="256M")
