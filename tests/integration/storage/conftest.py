from contextlib import closing

import pytest

from tests.lab.cutting_proxy import CuttingProxy
from tests.lab.seaweedfs import SeaweedFs
from tests.lab.served_cluster import ServedCluster


@pytest.fixture(scope="session")
def seaweedfs(tmp_path_factory):
    with closing(SeaweedFs(tmp_path_factory.mktemp("s3"))) as server:
        yield server


@pytest.fixture
def private(seaweedfs):
    """The API's way to the store."""
    with CuttingProxy(seaweedfs.url) as proxy:
        yield proxy


@pytest.fixture
def public(seaweedfs):
    """That of hosts and clients."""
    with CuttingProxy(seaweedfs.url) as proxy:
        yield proxy


@pytest.fixture
def s3(seaweedfs, private, public):
    return seaweedfs.settings(endpoint_url=private.url, public_url=public.url)


@pytest.fixture
def cluster(tmp_path, s3):
    with ServedCluster(tmp_path, hosts=2, settings={"s3": s3}) as cluster:
        cluster.add_project("lab", max_storage_mib=20)
        cluster.add_user("ada", "lab")
        yield cluster
