"""The control plane on real file systems that fill up."""

from contextlib import ExitStack

import pytest

from tests.integration.monitoring.test_doctor import settings_file
from tests.lab import web
from tests.lab.ports import free_port
from tests.lab.postgres import postgres_server
from tests.lab.served_cluster import ServedCluster
from tests.lab.small_disk import small_disk
from vmq.api.app import open_server
from vmq.client import JobSpec, VmqError
from vmq.model.tick import tick_image
from vmq.model.units import MIB

BULKY = {"image": "tick", "user_data": "".join(str(n * n) for n in range(15_000))}


@pytest.fixture
def disk():
    with small_disk(96) as disk:
        yield disk


@pytest.fixture
def serve(tmp_path, monkeypatch, disk):
    """Start a cluster that has on the small disk its database of that kind, or its data_dir."""

    def serve(part):
        options = {"database_url": f"sqlite:///{disk.folder}/vmq.db"}
        if part == "postgresql":
            server = stack.enter_context(postgres_server(within=disk.folder))
            options = {"database_url": server.new_database()}
        elif part == "data_dir":
            options = {"settings": {"data_dir": disk.folder / "data"}}
        cluster = stack.enter_context(ServedCluster(tmp_path, **options))
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
        return cluster

    with ExitStack() as stack:
        yield serve


def post(cluster, target, **content):
    headers = {"Authorization": f"Bearer {cluster.tokens['admin']}"}
    return web.post(f"{cluster.url}/v1/{target}", headers=headers, **content)


def submit_until_refused(cluster):
    """A database has some room within its files."""
    for _ in range(100):
        if not (answer := post(cluster, "jobs", json=BULKY)).is_success:
            return answer
    raise AssertionError("the disk never filled")


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_full_database_is_said_to_be_so_and_works_again_when_there_is_room(
    serve, disk, doctor, monkeypatch, kind
):
    cluster = serve(kind)
    cluster.run("web")
    user_token, client = cluster.add_user("ada", "default"), cluster.client()
    disk.fill()

    answer = submit_until_refused(cluster)
    assert answer.status_code == 507
    assert answer.json()["detail"].startswith("the disk of the cluster's database is full")
    assert client.jobs.get("web").state == "running"
    assert not client.monitoring.readiness().database

    cluster.clock.now += 20  # in which no tick could be recorded
    found = doctor()
    place = f"mounted at {disk.folder}" if kind == "sqlite" else "of its server"
    assert f"problem: cannot write to the database {kind}" in found["database"]
    assert f"the disk {place} is full" in found["database"]
    assert "scheduler" not in found
    monkeypatch.setenv("VMQ_TOKEN", user_token)
    assert doctor()["database"].startswith("problem")

    disk.make_room()
    assert client.monitoring.readiness().database
    job = client.jobs.submit(JobSpec(image="tick", priority=1))
    cluster.advance(1)
    assert (cluster.state("web"), cluster.state(job.id)) == ("running", "running")


@pytest.mark.parametrize("exhaust", ["fill", "use_up_inodes"])
def test_sqlite_that_cannot_even_be_read_for_lack_of_room(serve, disk, doctor, tmp_path, exhaust):
    cluster = serve("sqlite")
    cluster.plane.database.close()  # which removes the files that each reader needs
    getattr(disk, exhaust)()

    assert post(cluster, "jobs", json=BULKY).status_code == 507
    assert "the disk of the cluster's database is full" in doctor()["database"]
    table = {
        "database_url": f"sqlite:///{disk.folder}/vmq.db",
        "broker_url": f"redis://127.0.0.1:{free_port()}/0",
        "data_dir": str(tmp_path / "data"),
        "api": {"port": free_port()},
    }
    found = doctor("--config", settings_file(tmp_path, table))
    assert f"the disk mounted at {disk.folder} is full; delete other files" in found["database"]


def test_a_disk_that_is_nearly_full_under_sqlite_is_named(serve, disk, doctor):
    serve("sqlite")
    assert f"on the disk mounted at {disk.folder}" in doctor()["database"]


@pytest.mark.parametrize("exhaust", ["fill", "use_up_inodes"])
def test_a_full_data_dir_refuses_uploads_and_nothing_else(serve, disk, doctor, exhaust):
    cluster = serve("data_dir")
    client = cluster.client()
    getattr(disk, exhaust)()

    assert post(cluster, "folders", content=b"work").status_code == 507
    with pytest.raises(VmqError, match="the disk of the API's data_dir is full"):
        client.images.upload("large", [tick_image(), *[bytes(MIB)] * 20])
    found = doctor()
    assert f"the disk mounted at {disk.folder}" in found["image store"]
    assert "database" not in found
    assert post(cluster, "jobs", json=BULKY).status_code == 201
    assert open_server(cluster.plane), "the API can be restarted"

    disk.make_room()
    assert client.images.upload("small", [tick_image()]).name == "small"
