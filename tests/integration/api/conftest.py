import pytest
from fastapi.testclient import TestClient

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.served_cluster import app_for
from vmq.api.app import open_server

LIMITS = {"request": "1M", "image": "2M", "folder": "2M"}


def new_cluster(folder):
    return MemoryCluster(2, settings={"data_dir": folder, "limits": LIMITS})


def api_of(cluster):
    """The admin's view of the API of a cluster in memory."""
    app = app_for(open_server(cluster.plane))
    return TestClient(app, headers={"Authorization": f"Bearer {cluster.tokens['admin']}"})


@pytest.fixture
def cluster(tmp_path):
    with new_cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def api(cluster):
    with api_of(cluster) as api:
        yield api
