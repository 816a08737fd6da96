"""Starts the present control plane and API on a released database, with no hosts."""

from contextlib import contextmanager
from pathlib import Path

from fastapi.testclient import TestClient

from tests.lab.memory_cluster import MemoryCluster
from vmq.api.app import make_app, open_server

FOLDER = Path(__file__).parent
ZONE_URL = "http://zone.invalid"
"""Stands in a stored database for the address at which a test serves the zone."""
WITHOUT_HEARTBEATS = {"timing": {"host_timeout": "100d"}}


@contextmanager
def opened(database_url, record, data_dir):
    """Yield the cluster at the record's time, and its API with the record's token."""
    settings = {"data_dir": data_dir, **WITHOUT_HEARTBEATS}
    with MemoryCluster(0, settings=settings, database_url=database_url) as cluster:
        cluster.clock.now = record["now"]
        token = {"Authorization": f"Bearer {record['token']}"}
        with TestClient(make_app(open_server(cluster.plane)), headers=token) as api:
            yield cluster, api


def get(api, route):
    return api.get(route).raise_for_status().json()
