import pytest
from fastapi.testclient import TestClient

from tests.lab.memory_cluster import MemoryCluster
from vmq.api.app import make_app, open_server

LIMITS = {"request": "1M", "image": "2M", "folder": "2M"}


@pytest.fixture(scope="package")
def apps():
    """FastAPI takes a while to prepare its routes, so the tests share one app."""
    return []


@pytest.fixture
def cluster(tmp_path):
    with MemoryCluster(2, settings={"data_dir": tmp_path, "limits": LIMITS}) as cluster:
        yield cluster


@pytest.fixture
def api(cluster, apps):
    """The admin's view of the API of the cluster in memory."""
    server = open_server(cluster.plane)
    if not apps:
        apps.append(make_app(server))
    apps[0].state.server = server
    with TestClient(apps[0], headers={"Authorization": f"Bearer {cluster.tokens['admin']}"}) as api:
        yield api
