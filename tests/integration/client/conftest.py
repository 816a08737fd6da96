import pytest

from tests.lab.served_cluster import ServedCluster


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    with ServedCluster(tmp_path) as cluster:
        cluster.add_image("debian")
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
        monkeypatch.chdir(tmp_path)
        yield cluster
