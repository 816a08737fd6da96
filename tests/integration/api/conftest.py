import pytest
from fastapi.testclient import TestClient

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.served_cluster import app_for
from vmq.api.app import open_server

LIMITS = {"request": "1M", "image": "2M", "folder": "2M"}


@pytest.fixture
def cluster(tmp_path):
    with MemoryCluster(2, settings={"data_dir": tmp_path, "limits": LIMITS}) as cluster:
        yield cluster


@pytest.fixture
def api(cluster):
    """The admin's view of the API of the cluster in memory."""
    app = app_for(open_server(cluster.plane))
    with TestClient(app, headers={"Authorization": f"Bearer {cluster.tokens['admin']}"}) as api:
        yield api
