"""Flower, beside a local cluster."""

import pytest

from tests.lab.cluster import Cluster, local_cluster
from tests.lab.waiting import wait_for
from tests.lab.web import get
from vmq.client import Verb
from vmq.local.plan import choose_ports

pytestmark = pytest.mark.slow

MAX_TASKS = 30
STEPS = {"vmq.step.fetch_image", "vmq.step.make_disks", "vmq.step.boot"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    refusal = 'case $VMQ_HOOK_VM in *-fails) echo "no $VMQ_HOOK_VM here" >&2; exit 1; esac'
    with local_cluster(
        tmp_path_factory.mktemp("home"),
        control={"flower": {"max_tasks": MAX_TASKS}},
        worker={"hooks": {"before_create": [{"command": ["sh", "-c", refusal]}]}},
        driver="test",
        flower=True,
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def url(cluster):
    def workers():
        return {worker["hostname"] for worker in get(f"{url}/workers?json=1").json()["data"]}

    url = cluster.json("status")["flower_url"]
    wait_for(lambda: "worker@host1" in workers(), "Flower to hear of the worker")
    return url


def tasks_in(url):
    page = {"draw": 1, "start": 0, "length": 1000, "search[value]": "", "order[0][column]": 0}
    page |= {"columns[0][data]": "name", "order[0][dir]": "desc"}
    return get(f"{url}/tasks/datatable", params=page).json()["data"]


def steps_of(url, job, state):
    ours = (task for task in tasks_in(url) if f"(job {job.id}," in (task["args"] or ""))
    return {task["name"]: task for task in ours if task["state"] == state}


def test_it_shows_the_steps_of_a_chain_by_ids_and_no_name_or_user_data(cluster, url):
    assert url.startswith("http://127.0.0.1:")
    job = cluster.submit("private-job", user_data="private data")
    wait_for(lambda: steps_of(url, job, "SUCCESS").keys() >= STEPS, "Flower to show the steps")
    boot = steps_of(url, job, "SUCCESS")["vmq.step.boot"]
    assert boot["worker"] == "worker@host1"
    page = get(f"{url}/task/{boot['uuid']}").text
    assert "vmq.step.boot" in page
    assert "private" not in page + str(tasks_in(url))


def test_it_shows_that_a_step_failed_and_leaves_the_cause_to_the_jobs_events(cluster, url):
    job = cluster.submit("private-fails")
    boot = wait_for(lambda: steps_of(url, job, "FAILURE").get("vmq.step.boot"), "the failure")
    assert "vmq events" in boot["exception"]
    assert "private" not in get(f"{url}/task/{boot['uuid']}").text + str(tasks_in(url))
    wait_for(lambda: "no private-fails here" in cluster.vmq("events", job.id), "the cause")


def test_it_keeps_only_the_latest_tasks(cluster, url):
    for _ in range(MAX_TASKS // len(STEPS) + 1):
        job = cluster.submit(memory_mib=4)
        wait_for(lambda job=job: steps_of(url, job, "SUCCESS").keys() >= STEPS, "the steps")
        cluster.client.jobs.act(job.id, Verb.DESTROY)
    assert len(tasks_in(url)) == MAX_TASKS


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
