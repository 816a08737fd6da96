"""The doctor, the health routes and the logs of a cluster of real processes."""

import json

import psutil
import pytest

from tests.lab import web
from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for

JSON_LOG = {"log": {"format": "json"}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), control=JSON_LOG, worker=JSON_LOG) as made:
        wait_for(lambda: made.client.monitoring.readiness().is_ready, "the first tick")
        yield made


def run_doctor(cluster, *arguments):
    result = cluster.run("doctor", "--json", *arguments)
    findings = json.loads(result.stdout)
    problems = {each["check"]: each["text"] for each in findings if each["level"] == "problem"}
    assert result.returncode == bool(problems)
    return {each["check"] for each in findings}, problems


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (None, {"programs", "kvm", "processes", "api", "database", "broker", "hosts"}),
        ("control.toml", {"secrets", "data_dir", "api", "database", "broker", "scheduler"}),
        ("host1.toml", {"secrets", "libvirt", "cpu", "state_dir", "broker", "api"}),
    ],
)
def test_the_doctor_finds_no_problem_on_any_node(cluster, config, expected):
    arguments = ("--config", cluster.home / "generated" / config) if config else ()
    checks, problems = run_doctor(cluster, *arguments)
    assert problems == {}
    assert checks >= expected


def test_every_service_logs_json_with_the_job_and_the_operation(cluster):
    job = cluster.submit("web").id
    cluster.wait_for_state(job, "running")
    (pause,) = cluster.client.jobs.act(job, "pause").operations
    cluster.wait_for_state(job, "paused")

    def mentions_the_pause(log):
        lines = map(json.loads, log.read_text().splitlines())
        return any((line.get("job"), line.get("operation")) == (job, pause.id) for line in lines)

    logs = {each["role"]: each["log"] for each in cluster.json("status")["processes"]}
    for role in ("api", "control", "worker"):
        log = cluster.home / logs[role]
        wait_for(lambda log=log: mentions_the_pause(log), f"the log of {role}")
    cluster.clear()


def test_the_doctor_reports_each_failure_as_a_cluster_goes_down(cluster):
    supervisor = psutil.Process(cluster.json("status")["supervisor_pid"])
    supervisor.kill()
    for pid in cluster.pids("redis"):
        psutil.Process(pid).kill()
    wait_for(lambda: not cluster.pids("redis"), "Redis to die")
    answer = web.get(f"{cluster.client.url}/readyz")
    assert (answer.status_code, answer.json()["broker"]) == (503, False)
    _, problems = run_doctor(cluster)
    assert problems["processes"] == "redis is not running"
    assert "cannot reach the broker" in problems["broker"]

    cluster.vmq("down", "--destroy")
    _, problems = run_doctor(cluster)
    assert "is down" in problems["processes"]
