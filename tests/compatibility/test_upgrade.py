"""A real cluster of the released code is upgraded to the present code, with its guests."""

import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil
import pytest
import tomli_w

from tests.lab.cluster import VMQ, Cluster
from tests.lab.counts import assert_unbroken
from tests.lab.released_code import install_release
from tests.lab.seaweedfs import SeaweedFs
from tests.lab.waiting import wait_for
from vmq.model.errors import Unreachable, VmqError
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.settings.loading import read_table
from vmq.settings.worker import WorkerSettings
from vmq_workers.network.api import HttpApi

_CONTROL_PLANE = ("api", "control", "beat")


@pytest.fixture(scope="module")
def released_vmq(tmp_path_factory):
    return install_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def cluster(released_vmq, tmp_path):
    """Its commands are the release's, until a test changes its `program`."""
    with Cluster(tmp_path / "home", program=released_vmq) as cluster:
        yield cluster


def kill(pids):
    processes = [psutil.Process(pid) for pid in pids]
    for process in processes:
        process.kill()

    def is_dead(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_dead, processes)), "the processes to end")


@contextmanager
def present_control_plane(cluster, status):
    """Upgrade only the control node. With the supervisor gone, its other children run on."""
    kill([status["supervisor_pid"]])
    kill(each["pid"] for each in status["processes"] if each["role"] in _CONTROL_PLANE)
    with ExitStack() as stack:
        for role in _CONTROL_PLANE:
            log = stack.enter_context((cluster.home / f"logs/present-{role}.log").open("w"))
            command = [VMQ, role, "--config", cluster.home / "generated/control.toml"]
            options = {"env": cluster.environment, "stdout": log, "stderr": log}
            stack.callback(stack.enter_context(subprocess.Popen(command, **options)).kill)

        def answers():
            with suppress(Unreachable):
                return cluster.client.monitoring.readiness().is_ready

        wait_for(answers, "the present control plane")
        yield


def test_the_released_worker_and_commands_work_with_the_present_control_plane(cluster):
    status = cluster.up(hosts=2, host_cpus=2, host_memory="256M")
    workers = cluster.pids("worker")
    cluster.vmq("submit", "--image", "tick", "--name", "older", "--wait")

    with present_control_plane(cluster, status):
        cluster.vmq("submit", "--image", "tick", "--name", "web", "--keep", "--wait")
        cluster.assert_count_goes_on("web")

        cluster.vmq("suspend", "web", "--wait")
        cluster.vmq("migrate", "web", "--wait")  # its files, by way of the API
        cluster.vmq("resume", "web", "--wait")
        cluster.assert_count_goes_on("web")

        source = cluster.json("show", "web")["vms"][0]["host"]
        cluster.vmq("migrate", "web", "--wait")
        assert cluster.json("show", "web")["vms"][0]["host"] != source
        cluster.assert_count_goes_on("web")

        cluster.vmq("shutdown", "web", "--wait")
        assert cluster.json("show", "web")["state"] == "stopped"
        cluster.assert_count_goes_on("older")

        cluster.vmq("destroy", "web", "older", "--wait")
        assert [job["state"] for job in cluster.json("list", "--all")] == ["cancelled"] * 2
        for host in ("host1", "host2"):
            assert cluster.domains(host) == []
            assert list(cluster.state_dir(host).glob("vms/*")) == []
        assert len(workers) == 2
        assert cluster.pids("worker") == workers


def test_a_guest_that_the_release_suspended_resumes_with_its_count_unbroken(cluster):
    released_status = cluster.up(hosts=1, host_memory="256M")
    devices = {"plain": [], "equipped": ["--vnc", "--data-disk", "8M", "--user-data", __file__]}
    for name, options in devices.items():
        cluster.vmq("submit", "--image", "tick", "--name", name, "--wait", *options)
    before = {name: cluster.wait_for_more_counts(name) for name in devices}
    cluster.vmq("down", "--suspend")

    cluster.program = VMQ
    status = cluster.up()
    assert status.keys() >= released_status.keys()
    for part in ("processes", "hosts"):
        assert status[part][0].keys() >= released_status[part][0].keys()
    for name in devices:
        assert cluster.client.jobs.get(name).state == "suspended"
        cluster.vmq("resume", name, "--wait")
    for name in devices:
        assert_unbroken(counts := cluster.wait_for_more_counts(name))
        assert len(counts) > len(before[name])


@pytest.mark.slow
def test_a_released_cluster_is_moved_to_s3_and_its_workers_and_commands_go_on(cluster, tmp_path):
    status, disk = cluster.up(hosts=2, host_memory="256M"), tick_image().ljust(MIB, b"\0")
    cluster.client.images.upload("before", [disk], size_bytes=len(disk))  # the present client
    cluster.vmq("submit", "--image=before", "--memory=128M", "--name=web", "--keep", "--wait")
    cluster.assert_count_goes_on("web")
    worker = WorkerSettings.load(cluster.home / "generated/host1.toml")
    present = HttpApi(worker.api_url, worker.host_token.get_secret_value(), None)
    with closing(present), pytest.raises(VmqError, match=r"answered PUT \S+ with 403"):
        present.put_file(1, "disk", len(disk), [disk])

    with closing(SeaweedFs(tmp_path)) as store:
        cluster.configure(control={"s3": (s3 := store.settings())})
        subprocess.run([VMQ, "storage", "move"], env=cluster.environment, check=True)
        settings = cluster.home / "generated/control.toml"
        settings.write_text(tomli_w.dumps(read_table(settings) | {"s3": s3}))
        with present_control_plane(cluster, status):
            subprocess.run([VMQ, "storage", "move"], env=cluster.environment, check=True)
            for folder in ("images", "transfers", "output"):
                shutil.rmtree(cluster.home / "control" / folder)
            cluster.vmq("suspend", "web", "--wait")
            cluster.vmq("migrate", "web", "--wait")  # to a host that lacks its image
            cluster.vmq("resume", "web", "--wait")
            cluster.assert_count_goes_on("web")
            (tmp_path / "after").write_bytes(disk + bytes(512))
            cluster.vmq("image", "add", "after", tmp_path / "after", "--memory=128M")
            cluster.vmq("submit", "--image", "after", "--name", "new", "--wait")
            cluster.assert_count_goes_on("new")
            assert "tick" in cluster.vmq("logs", "new")
