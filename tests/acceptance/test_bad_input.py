"""Requests that must be refused: one clear line, the right exit code, and nothing half made."""

import shlex
import socket

import pytest

from tests.lab.cluster import Cluster, local_cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with local_cluster(home, driver="test", host_cpus=2, host_memory="256M") as cluster:
        cluster.vmq("project", "add", "small", "--max-cpus", 1)
        cluster.vmq("submit", "--image", "tick", "--name", "web", "--wait")
        (home / "disk.raw").write_bytes(bytes(4096))
        yield cluster


def everything(client):
    jobs = [(job.name, job.state) for job in client.jobs.list(ended=True)]
    return jobs, client.images.list(), client.projects.list(), client.users.list()


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("submit --image tick --memory 64G", 1, ["64 GiB", "256 MiB"]),
        ("submit --image tick --project small --cpus 2", 1, ["small"]),
        ("submit --image tock", 1, ["image", "tock"]),
        ("submit --image tick --project nowhere", 1, ["project", "nowhere"]),
        ("submit --image tick --name web", 1, ["already has a job web"]),
        ("submit --image tick --memory lots", 2, ["'lots' is not a size"]),
        ("submit --image tick --where 'rack =='", 2, []),
        ("unpause web", 1, ["it is running, not paused"]),
        ("show ghost", 1, ["ghost"]),
        ("show ''", 2, ["cannot be empty"]),
        ("image add disk missing.raw", 2, ["cannot read missing.raw"]),
        (f"image add disk disk.raw --sha256 {'0' * 64}", 1, ["checksum"]),
        ("project add small", 1, ["small"]),
        ("project set small --share 0", 2, ["above 0"]),
        ("user add ada --project nowhere", 1, ["nowhere"]),
    ],
)
def test_a_bad_request_changes_nothing(cluster, line, code, words):
    before = everything(cluster.client)
    message = cluster.refused(*shlex.split(line), code=code, cwd=cluster.home)
    assert [word for word in words if word not in message] == []
    assert everything(cluster.client) == before


def test_a_wrong_token_is_refused(cluster):
    assert "token" in cluster.refused("list", token="wrong")


def test_one_refused_job_does_not_stop_the_others(cluster):
    result = cluster.run("reboot", "ghost", "web")
    assert result.returncode == 1
    assert "ghost" in result.stderr
    assert "(web) is running" in result.stdout


def test_a_misspelt_setting_is_found_before_anything_starts(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.configure(control={"timing": {"tik": "1s"}})
        message = cluster.refused("up", "--detach")
        assert f"{tmp_path}/control.toml: there is no setting timing.tik" in message
        assert list(tmp_path.glob("logs/*")) == []


def test_a_child_that_cannot_start_is_named_with_its_log(tmp_path):
    with Cluster(tmp_path) as cluster, socket.create_server(("127.0.0.1", 0)) as taken:
        cluster.configure(control={"api": {"port": taken.getsockname()[1]}})
        message = cluster.refused("up", "--detach", "--driver", "test")
        assert message.startswith("vmq: api could not start")
        assert message.endswith(f"see {tmp_path}/logs/api.log")
        assert cluster.processes() == []
