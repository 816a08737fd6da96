import pytest

from tests.lab.served_cluster import ServedCluster


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path, 2) as made:
        yield made
