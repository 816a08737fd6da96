import pytest


@pytest.fixture
def cluster(running_cluster):
    """The module's `running_cluster`, which each test leaves up and idle for the next."""
    yield running_cluster
    running_cluster.clear()
