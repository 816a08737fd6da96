"""Flower, beside a local cluster."""

import pytest

from tests.lab.cluster import Cluster, local_cluster
from tests.lab.waiting import wait_for
from tests.lab.web import get
from vmq.local.plan import choose_ports

SECRET = "a secret in the user data"
STEPS = {"vmq.step.fetch_image", "vmq.step.make_disks", "vmq.step.boot"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), driver="test", flower=True) as cluster:
        yield cluster


def test_it_shows_the_workers_and_the_steps_of_a_chain_but_no_user_data(cluster):
    url = cluster.json("status")["flower_url"]
    assert url.startswith("http://127.0.0.1:")

    def workers():
        return {worker["hostname"] for worker in get(f"{url}/workers?json=1").json()["data"]}

    def finished():
        page = {"draw": 1, "start": 0, "length": 1000, "search[value]": "", "order[0][column]": 0}
        page |= {"columns[0][data]": "name", "order[0][dir]": "desc"}
        tasks = get(f"{url}/tasks/datatable", params=page).json()["data"]
        return {task["name"]: task for task in tasks if task["state"] == "SUCCESS"}

    wait_for(lambda: "worker@host1" in workers(), "Flower to hear of the worker")
    cluster.submit(user_data=SECRET)
    wait_for(lambda: finished().keys() >= STEPS, "Flower to show the steps")
    boot = finished()["vmq.step.boot"]
    assert boot["worker"] == "worker@host1"
    page = get(f"{url}/task/{boot['uuid']}").text
    assert "vmq.step.boot" in page
    assert SECRET not in page


def test_alone_it_finds_the_local_cluster_and_asks_for_its_login(cluster):
    port = choose_ports({})["flower"]
    settings = {"VMQ_FLOWER__PORT": str(port), "VMQ_FLOWER__LOGIN": "ada:secret"}
    with Cluster(cluster.home, environment=settings).start("flower") as flower:
        try:
            url = flower.stdout.readline().split()[-1]
            assert get(url).status_code == 401
            assert get(url, auth=("ada", "secret")).status_code == 200
        finally:
            flower.terminate()


def test_beyond_loopback_it_needs_a_login(cluster):
    exposed = Cluster(cluster.home, environment={"VMQ_FLOWER__LISTEN": "0.0.0.0"})
    assert "needs a login" in exposed.refused("flower")
